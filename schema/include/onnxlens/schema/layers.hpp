#pragma once

#include <cstdint>
#include <onnxlens/schema/ids.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a format that joins layers by ports says beyond names and attributes.
namespace onnxlens::schema {

/// The node as its converter left it.
struct LayerNotes {
  std::string_view opset{};                    ///< "opset8"
  std::vector<DeclarationId> outputs{};        ///< The type and shape of each output.
  std::vector<std::string_view> sources{};     ///< The nodes of the source model that are said to be in it.
  std::optional<std::int64_t> opset_number{};  ///< Nothing for an extension.
};

/// A tensor that a loop takes apart, or puts together, along an axis.
struct Slicing {
  std::int64_t axis = 0;
  std::int64_t start = 0;
  std::int64_t end = -1;  ///< Negative places count from one past the last.
  std::int64_t stride = 1;
  std::int64_t part_size = 1;
};

/// How a body is joined to the node that holds it. All numbers are positions among inputs or outputs.
struct BodyLinks {
  struct Input {
    std::optional<std::uint32_t> outer{};         ///< The holder's input that feeds it.
    std::optional<std::uint32_t> carried_from{};  ///< The body's output that feeds it in later turns.
    std::optional<Slicing> slicing{};
    bool counts_turns = false;
  };
  struct Output {
    std::uint32_t inner = 0;
    std::uint32_t outer = 0;
    std::optional<Slicing> slicing{};
  };

  std::vector<Input> inputs;                 ///< One for each input of the body.
  std::vector<Output> outputs;               ///< By ascending `outer`.
  std::optional<std::uint32_t> condition{};  ///< The body's output that says whether to go on.
};

enum class FaultKind : std::uint8_t {
  bad_id,
  bad_edge,
  unconnected_port,
  bad_port,
  port_mismatch,
  bad_constant,
  bad_port_map,
  bad_layer,
  unknown_layer,
  stray_edge,  ///< It ends at no layer.
};

/// Something wrong in a file that opens all the same, and that the `Model` has no other way to show.
struct Fault {
  FaultKind kind;
  std::string message;  ///< It names the layer, and may quote the file.
  NodeId node = no<NodeId>;
  TensorId constant = no<TensorId>;  ///< If the layer is a weight.
};

}  // namespace onnxlens::schema
