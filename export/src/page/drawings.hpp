#pragma once

#include <onnxlens/export/diagram.hpp>
#include <onnxlens/export/json.hpp>
#include <onnxlens/export/layout.hpp>
#include <onnxlens/wire/text_table.hpp>
#include <string>
#include <vector>

namespace onnxlens::exporter::viewer {

/// The distinct diagrams of a page, each laid out once.
class Drawings {
 public:
  /// Returns its place in the list.
  Result<std::uint32_t> add(const Diagram& diagram);
  void write(JsonWriter& json) const;

 private:
  LayoutOptions options_{.legend = false};  ///< All diagrams share one budget.
  wire::TextTable looks_;                   ///< As JSON: the words, colours and connections.
  std::vector<std::string> layouts_;        ///< As JSON.
};

/// The members `themes` and `kinds` of an open object: the colours of each tone, and the legend's words for them.
void write_colors(JsonWriter& json);

}  // namespace onnxlens::exporter::viewer
