#include <algorithm>

#include "ids.hpp"

namespace onnxlens::schema::openvino {
namespace {

std::optional<Slicing> slicing_of(pugi::xml_node row) {
  if (!row.attribute("axis")) return std::nullopt;
  const auto number = [&](const char* name, std::int64_t absent) {
    return wire::parse_number<std::int64_t>(xml::attribute(row, name)).value_or(absent);
  };
  return Slicing{number("axis", 0), number("start", 0), number("end", -1), number("stride", 1), number("part_size", 1)};
}

class BodyLinker {
 public:
  BodyLinker(Tables& tables, const Layer& holder, const FileIds& ids) : tables_(tables), holder_(holder), ids_(ids) {}

  BodyLinks link(pugi::xml_node port_map, std::size_t inputs) {
    links_.inputs.resize(inputs);
    if (!port_map) fault("has a body without a port map");
    for (const pugi::xml_node row : port_map.children("input")) link_input(row);
    link_outputs(port_map);
    for (const pugi::xml_node edge : holder_.element.child("back_edges").children("edge")) {
      const std::optional<std::uint32_t> from = position(edge, "from-layer", LayerKind::result);
      const std::optional<std::uint32_t> to = position(edge, "to-layer", LayerKind::parameter);
      if (from && to) links_.inputs[*to].carried_from = from;
    }
    return std::move(links_);
  }

 private:
  void fault(const std::string& predicate) { add_fault(tables_.faults, FaultKind::bad_port_map, holder_, predicate); }

  /// Of the Parameter or Result of the body that an attribute names.
  std::optional<std::uint32_t> position(pugi::xml_node row, const char* attribute, LayerKind kind) {
    const LayerId layer = ids_.layer(id_in(row, attribute));
    if (exists(layer) && tables_.layers[layer].kind == kind) return tables_.layers[layer].position;
    fault(concat("is joined to layer ", id_in(row, attribute), " of its body, which is no ",
                 kind == LayerKind::result ? "Result" : "Parameter"));
    return std::nullopt;
  }

  void link_input(pugi::xml_node row) {
    const std::optional<std::uint32_t> inner = position(row, "internal_layer_id", LayerKind::parameter);
    if (!inner) return;
    BodyLinks::Input& input = links_.inputs[*inner];
    input.slicing = slicing_of(row);
    input.counts_turns |= xml::attribute(row, "purpose") == "current_iteration";
    const std::int64_t outer = id_in(row, "external_port_id");
    if (outer >= std::ssize(holder_.inputs)) return fault(concat("maps input ", outer, ", which it does not have"));
    if (outer >= 0) input.outer = static_cast<std::uint32_t>(outer);
  }

  /// OpenVINO uses only the order of the outputs' ids, and converters have numbered them in two ways.
  void link_outputs(pugi::xml_node port_map) {
    std::vector<std::pair<std::int64_t, pugi::xml_node>> rows;
    for (const pugi::xml_node row : port_map.children("output")) rows.emplace_back(id_in(row, "external_port_id"), row);
    std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.first; });
    std::uint32_t outer = 0;
    for (const auto& [id, row] : rows) {
      const std::optional<std::uint32_t> inner = position(row, "internal_layer_id", LayerKind::result);
      if (xml::attribute(row, "purpose") == "execution_condition") links_.condition = inner;
      if (id < 0) continue;
      if (inner && outer < holder_.outputs.size()) links_.outputs.push_back({*inner, outer, slicing_of(row)});
      ++outer;
    }
    if (port_map && outer != holder_.outputs.size())
      fault(concat("has ", holder_.outputs.size(), " outputs, but its port map has ", outer));
  }

  Tables& tables_;
  const Layer& holder_;
  const FileIds& ids_;
  BodyLinks links_;
};

}  // namespace

BodyLinks link_body(Tables& tables, const Layer& holder, pugi::xml_node port_map, const FileIds& ids,
                    std::size_t inputs) {
  return BodyLinker{tables, holder, ids}.link(port_map, inputs);
}

}  // namespace onnxlens::schema::openvino
