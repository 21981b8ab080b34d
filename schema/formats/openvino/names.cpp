// A port may have no name or several, and layers may share theirs. A `Model` wants one for each value.
#include <algorithm>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/id_table.hpp>

#include "tables.hpp"

namespace onnxlens::schema::openvino {
namespace {

class ValueNamer {
 public:
  explicit ValueNamer(Tables& tables) : tables_(tables), taken_(tables.layers.size()) {}

  /// The names that users feed and fetch have the first choice, then those that the file states.
  void run(const Graph& main) {
    for (const DeclarationId input : main.inputs) name_input(PortId{to_index(input)});
    for (const DeclarationId output : main.outputs) name_output(PortId{to_index(output)});
    for_each_unnamed([&](PortId port) { take_one_of(port, tables_.ports[port].all_names); });
    for_each_unnamed([&](PortId port) { name_after_layer(port); });
    for (const Layer& layer : tables_.layers) {
      if (layer.kind == LayerKind::result) tables_.ports[layer.outputs[0]].name = tables_.ports[value_of(layer)].name;
    }
    for (Constant& constant : tables_.constants)
      constant.tensor.name = tables_.ports[tables_.layers[constant.layer].outputs[0]].name;
  }

 private:
  static constexpr std::size_t longest_stem = 1000;

  /// The port whose value a Result hands out.
  [[nodiscard]] PortId value_of(const Layer& result) const {
    const PortId source = tables_.ports[result.outputs[0]].source;
    return exists(source) && !exists(result.node) ? source : result.outputs[0];
  }

  template <class Use>
  void for_each_unnamed(Use use) {
    for (const Layer& layer : tables_.layers) {
      if (layer.kind == LayerKind::result && value_of(layer) != layer.outputs[0]) continue;
      for (const PortId port : layer.outputs) {
        if (tables_.ports[port].name.empty()) use(port);
      }
    }
  }

  bool take(PortId port, std::string_view name) {
    // Each edge repeats the name, so a huge one would make a small file slow.
    if (name.empty() || name.size() > 4 * longest_stem) return false;
    std::uint32_t& owner = taken_.claim(wire::hash_text(seed_, name),
                                        [&](std::uint32_t other) { return tables_.ports[PortId{other}].name == name; });
    if (owner != wire::IdTable::absent) return false;
    owner = to_index(port);
    tables_.ports[port].name = name;
    return true;
  }

  bool take_copy(PortId port, std::string name) {
    if (take(port, tables_.keep(std::move(name)))) return true;
    tables_.texts.pop_back();
    return false;
  }

  /// Of several names the least is taken, as OpenVINO's `get_any_name` does.
  bool take_one_of(PortId port, std::string_view list) {
    if (list.find(',') == std::string_view::npos) return take(port, list);
    return std::ranges::any_of(tensor_names(list), [&](const std::string& name) { return take_copy(port, name); });
  }

  void name_after_layer(PortId port) {
    const Layer& layer = tables_.layers[tables_.ports[port].layer];
    if (layer.outputs.size() == 1 && take(port, layer.name)) return;
    std::string name = concat(layer.name.substr(0, longest_stem), '.', layer.outputs.position(port));
    while (!take_copy(port, name)) append(name, '#', to_index(port));
  }

  /// OpenVINO lets the inputs and outputs of version 10 go by their layers' names too.
  std::string_view with_layer_name(std::string_view list, PortId port) {
    if (!tables_.is_legacy || !exists(port)) return list;
    const Layer& layer = tables_.layers[tables_.ports[port].layer];
    std::string names = concat(list.substr(0, 16 * longest_stem), ',');
    for (const char c : layer.name.substr(0, longest_stem)) append(names, c == ',' ? "\\" : "", c);
    if (layer.outputs.size() > 1) append(names, '.', layer.outputs.position(port));
    return tables_.keep(std::move(names));
  }

  void name_input(PortId id) {
    Port& port = tables_.ports[id];
    port.all_names = with_layer_name(port.all_names, id);
    if (!take_one_of(id, port.all_names)) name_after_layer(id);
  }

  void name_output(PortId id) {
    Port& port = tables_.ports[id];
    const Layer& result = tables_.layers[port.layer];
    port.all_names = output_names(tables_, result);
    const PortId value = value_of(result);
    if (!tables_.ports[value].name.empty()) return;
    if (port.all_names.empty() && exists(port.source))
      port.all_names = with_layer_name(tables_.ports[port.source].all_names, port.source);
    if (!take_one_of(value, port.all_names)) name_after_layer(value);
  }

  Tables& tables_;
  std::uint64_t seed_ = wire::table_seed();
  wire::IdTable taken_;
};

}  // namespace

std::vector<std::string> tensor_names(std::string_view list) {
  std::vector<std::string> names(1);
  for (std::size_t at = 0; at < list.size(); ++at) {
    const bool is_escape = list.substr(at).starts_with("\\,");
    if (is_escape || list[at] != ',') {
      names.back() += list[is_escape ? ++at : at];
    } else if (!names.back().empty()) {
      names.emplace_back();
    }
  }
  if (names.back().empty()) names.pop_back();
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

void name_values(Tables& tables, const Index& index) { ValueNamer{tables}.run(index.graphs[main_graph]); }

}  // namespace onnxlens::schema::openvino
