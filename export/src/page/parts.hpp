#pragma once

#include <onnxlens/analysis/timing.hpp>
#include <onnxlens/export/json.hpp>
#include <onnxlens/wire/lists.hpp>
#include <vector>

#include "../diagram/overview.hpp"

namespace onnxlens::exporter::viewer {

using analysis::BlockId;
using analysis::Blocks;
using analysis::VertexId;

/// A part is the box of its block in a picture where everything is open.
using PartId = BoxId;
inline constexpr PartId root_part{0};

/// A block that the page can show: one that lies in no later copy of a repeat.
struct Part {
  BlockId block;
  PartId parent = no<PartId>;
  IdRange<PartId> inside{};  ///< At any depth.
  bool is_fixed = false;     ///< It is open whenever its parent is.
  bool is_auxiliary = false;
  bool is_in_repeat = false;
  double ms = 0;  ///< Measured, of all copies.
  std::vector<std::pair<VertexId, VertexId>> twins{};
};

/// The tree of parts, parents first, and the links among its operators.
class Parts {
 public:
  Parts(const Blocks& blocks, const drawing::Selection& selection, const analysis::Timing* timing);

  [[nodiscard]] const Blocks& blocks() const { return blocks_; }
  [[nodiscard]] IdRange<PartId> ids() const { return parts_.ids(); }
  const Part& operator[](PartId id) const { return parts_[id]; }

  /// Those of later copies are left out, but for what they alone read from outside or give to it.
  [[nodiscard]] const std::vector<drawing::Link>& links() const { return links_; }
  /// The places of the links that start or end at a part.
  [[nodiscard]] std::span<const std::uint32_t> links_at(PartId id) const { return links_at_[to_index(id)]; }

  /// The members `parts` and `links` of an open object.
  void write(JsonWriter& json) const;

 private:
  void add(BlockId id, PartId parent, drawing::Sketch& sketch);
  void add_times(const drawing::Sketch& sketch, const analysis::Timing& timing);
  void keep_distinct(const std::vector<drawing::Link>& links);
  void write_part(JsonWriter& json, const Part& part) const;
  void write_copies(JsonWriter& json, const Part& part) const;

  const Blocks& blocks_;
  IdVector<PartId, Part> parts_;
  std::vector<drawing::Link> links_;
  wire::Lists<std::uint32_t> links_at_;
};

/// An id as the script has it: -1 for none.
template <Id T>
std::int64_t number_of(T id) {
  return exists(id) ? std::int64_t{to_index(id)} : -1;
}

}  // namespace onnxlens::exporter::viewer
