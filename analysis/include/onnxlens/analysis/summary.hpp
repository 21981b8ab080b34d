#pragma once

#include <cstdint>
#include <onnxlens/schema/model.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What a model is, at a glance. Finding it builds no edges and reads no weights.
namespace onnxlens::analysis {

/// The order of a picture's axes.
enum class ImageLayout : std::uint8_t { unknown, nchw, nhwc };

/// "NCHW", "NHWC", or empty.
std::string_view to_string(ImageLayout layout);

/// An input or output of the main graph.
struct Port {
  schema::Declaration declared;
  ImageLayout layout = ImageLayout::unknown;  ///< Known for an input of rank 4 that soon reaches a convolution.
  std::vector<std::string> other_names{};
  /// The type inside the model, if the runtime converts it to the declared one.
  schema::ElementType inner_type = schema::ElementType::undefined;

  /// The declared layout, else the traced one: "NCHW", "NC...", "[batch,features]", or empty.
  [[nodiscard]] std::string layout_text() const;
};

struct OperatorCount {
  std::string name;         ///< `Operator::full_name`
  std::uint64_t nodes = 0;  ///< As stored, so the nodes of a body or function count once.
};

struct WeightTotal {
  std::uint64_t tensors = 0;
  std::uint64_t parameters = 0;
  std::uint64_t bytes = 0;
};

struct TypeTotal {
  schema::ElementType type;  ///< `undefined` stands for all unknown types.
  WeightTotal weights{};
};

enum class FileState : std::uint8_t { present, missing, too_short, refused, not_checked };

/// "present", "too short"
std::string_view to_string(FileState state);

struct ExternalFileUse {
  std::string_view location;
  std::uint64_t tensors = 0;
  std::uint64_t bytes = 0;  ///< That those tensors take.
  std::uint64_t end = 0;    ///< The size that the file needs in order to hold them.
  FileState state = FileState::not_checked;
  std::string problem{};  ///< Why it is not `present`.
};

struct Summary {
  std::vector<Port> inputs;  ///< Without those that have an initializer.
  std::vector<Port> outputs;
  std::vector<OperatorCount> operators;  ///< The commonest first.
  WeightTotal weights;
  std::vector<TypeTotal> types;  ///< The most bytes first.
  std::vector<ExternalFileUse> external_files;
};

/// It holds views into the model.
Summary summarise(const schema::Model& model);
void summarise(const schema::Model&&) = delete;

/// The inputs that a caller must feed, with their layouts.
std::vector<Port> input_ports(const schema::Model& model);
void input_ports(const schema::Model&&) = delete;

}  // namespace onnxlens::analysis
