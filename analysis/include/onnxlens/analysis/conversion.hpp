#pragma once

#include <cstdint>
#include <onnxlens/analysis/cost.hpp>
#include <onnxlens/analysis/summary.hpp>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/lists.hpp>
#include <optional>
#include <vector>

// A model against what a converter made of it. Their operators differ, so nodes are traced by the
// names that the converter keeps.
namespace onnxlens::analysis {

enum class PortChange : std::uint8_t {
  removed,
  added,
  renamed,
  moved,  ///< To another position among the inputs or outputs.
  type,
  shape,
  axes_reordered,
  dynamic_lost,
  dynamic_bounded,
  made_dynamic,
};

/// An input or output, as positions in the two summaries.
struct PortPair {
  std::optional<std::size_t> source{};
  std::optional<std::size_t> converted{};
  std::vector<PortChange> changes{};
};

/// What became of a node of the source.
enum class Fate : std::uint8_t {
  traced,   ///< Layers bear its name, or that of its output.
  fused,    ///< All that read it went into one layer that does something else than they did.
  folded,   ///< It works on constants or shapes, or changes nothing, so it needs no layer.
  missing,  ///< It carries data, and no layer stands for it.
};

struct Conversion {
  struct Side {
    Summary summary;
    Cost cost;
    bool has_all_macs = false;
    std::uint64_t quantizers = 0;  ///< The nodes that quantize data.
  };

  Side source;
  Side converted;
  std::vector<PortPair> inputs{};
  std::vector<PortPair> outputs{};
  IdVector<NodeId, Fate> fates{};   ///< Of the source's nodes, outside functions.
  wire::Lists<NodeId> layers{};     ///< For each of those: the layers that it went into.
  std::vector<NodeId> unsourced{};  ///< The layers that carry data and name no node of the source.

  /// Whether the inputs and outputs are unchanged and no node is missing. Precision may differ.
  [[nodiscard]] bool is_faithful() const;
};

/// Whether one model can only be a conversion of the other, rather than an edit.
inline bool is_conversion(const schema::Model& a, const schema::Model& b) {
  return a.header().format != b.header().format;
}
/// Of two such models, whether this is the source.
inline bool is_source_format(const schema::Model& model) { return model.header().format == schema::onnx_format; }

/// It reads no weights, and fails as `infer_shapes` does.
Result<Conversion> compare_conversion(const schema::Model& source, const schema::Model& converted);

}  // namespace onnxlens::analysis
