#include "reader.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <onnxlens/wire/parse.hpp>
#include <utility>

#include "tables.hpp"
#include "values.hpp"

namespace onnxlens::schema::openvino {
namespace {

/// The entries of an element's `<rt_info>`. Each has its value under a key of its own choice.
template <class List>
void add_runtime_info(pugi::xml_node element, List& list) {
  for (const pugi::xml_node entry : element.child("rt_info").children()) {
    if (!entry.attribute("name")) continue;
    const pugi::xml_attribute value =
        entry.find_attribute([](pugi::xml_attribute each) { return !wire::lists_word("name version", each.name()); });
    list.push_back({xml::attribute(entry, "name"), value.value()});
  }
}

std::string_view runtime_info(pugi::xml_node element, const char* name, const char* key) {
  return xml::attribute(element.child("rt_info").find_child_by_attribute("name", name), key);
}

class IrSource final : public Source {
 public:
  Tables& tables() { return tables_; }

  [[nodiscard]] Node node(NodeId id) const override {
    const Layer& layer = tables_.layers[tables_.nodes[id]];
    Node node;
    node.name = layer.name;
    if (const std::string_view version = xml::attribute(layer.element, "version"); !version.starts_with("opset"))
      node.domain = version;
    for (const PortId port : layer.inputs) {
      const PortId source = tables_.ports[port].source;
      node.inputs.push_back(exists(source) ? tables_.ports[source].name : std::string_view{});
    }
    for (const PortId port : layer.outputs) node.outputs.push_back(tables_.ports[port].name);
    add_runtime_info(layer.element, node.metadata);
    return node;
  }

  [[nodiscard]] std::optional<LayerNotes> layer_notes(NodeId id) const override {
    const Layer& layer = tables_.layers[tables_.nodes[id]];
    LayerNotes notes{xml::attribute(layer.element, "version")};
    for (const PortId port : layer.outputs) notes.outputs.push_back(declaration_of(port));
    for (const std::string_view list :
         {runtime_info(layer.element, "fused_names", "value"), xml::attribute(layer.data, "originalLayersNames")})
      wire::for_each_item(list, ',', [&](std::string_view name) { notes.sources.push_back(name); });
    return notes;
  }

  [[nodiscard]] std::string_view attribute_name(AttributeId id) const override { return tables_.settings[id].name; }

  [[nodiscard]] Attribute attribute(AttributeId id) const override {
    const Setting& setting = tables_.settings[id];
    Attribute attribute = typed_attribute(setting.name, setting.text);
    if (exists(setting.body)) {
      attribute.kind = AttributeKind::graph;
      attribute.graphs = {to_index(setting.body), to_index(setting.body) + std::size_t{1}};
    }
    attribute.kind_is_declared = true;
    attribute.kinds_present = static_cast<std::uint16_t>(1U << static_cast<unsigned>(attribute.kind));
    return attribute;
  }

  [[nodiscard]] std::string_view declaration_name(DeclarationId id) const override {
    return tables_.ports[PortId{to_index(id)}].name;
  }

  [[nodiscard]] Declaration declaration(DeclarationId id) const override {
    const Port& own = tables_.ports[PortId{to_index(id)}];
    const Layer& layer = tables_.layers[own.layer];
    const PortId port = exists(own.source) ? own.source : PortId{to_index(id)};
    Declaration declared{own.name, type_at(port), true, {}, {}};
    const pugi::xml_node element = tables_.ports[port].element;
    const bool is_result = layer.kind == LayerKind::result;
    if (is_result && !layer.inputs.empty())
      declared.layout = runtime_info(tables_.ports[layer.inputs[0]].element, "layout", "layout");
    if (declared.layout.empty()) declared.layout = runtime_info(element, "layout", "layout");
    return declared;
  }

  [[nodiscard]] std::vector<std::string> other_names(DeclarationId id) const override {
    const Port& port = tables_.ports[PortId{to_index(id)}];
    const Layer& layer = tables_.layers[port.layer];
    std::vector<std::string> names = tensor_names(
        layer.kind == LayerKind::result ? result_names(tables_, layer) : xml::attribute(port.element, "names"));
    std::erase(names, port.name);
    return names;
  }

  [[nodiscard]] Tensor tensor(TensorId id) const override { return tables_.constants[id].tensor; }

  [[nodiscard]] std::vector<Property> tensor_metadata(TensorId id) const override {
    std::vector<Property> metadata;
    add_runtime_info(tables_.layers[tables_.constants[id].layer].element, metadata);
    return metadata;
  }

  [[nodiscard]] Result<wire::Bytes> typed_data(TensorId /*id*/) const override {
    return Error{ErrorKind::failed, "an IR holds no elements outside its .bin"};
  }
  [[nodiscard]] std::vector<std::string_view> strings(TensorId /*id*/) const override { return {}; }
  [[nodiscard]] const BodyLinks* body_links(GraphId id) const override { return &tables_.links[id]; }

  [[nodiscard]] std::vector<Fault> faults() const override {
    std::vector<Fault> faults = tables_.faults;
    for (const Layer& layer : tables_.layers) {
      for (const IdRange<PortId> side : {layer.inputs, layer.outputs}) {
        for (const PortId port : side) check_port(layer, tables_.ports[port], faults);
      }
    }
    return faults;
  }

 private:
  [[nodiscard]] Type type_at(PortId id) const {
    const Port& port = tables_.ports[id];
    const Layer& layer = tables_.layers[port.layer];
    Type type{TypeKind::tensor, element_type_of(xml::attribute(port.element, "precision"))};
    // A Parameter's own attributes are what OpenVINO reads, and only they hold bounds.
    if (layer.kind == LayerKind::parameter) {
      if (const pugi::xml_attribute stated = layer.data.attribute("element_type"))
        type.element = element_type_of(stated.value());
      if (const pugi::xml_attribute stated = layer.data.attribute("shape")) {
        type.shape = parse_shape(stated.value());
        return type;
      }
    }
    const Sizes sizes = port_sizes(port.element);
    if (!port.element || (sizes.empty() && may_lack_rank(id))) return type;
    type.shape.emplace();
    for (const std::int64_t size : sizes) type.shape->push_back(size < 0 ? Dimension{} : Dimension{size});
    return type;
  }

  /// A port without dimensions is a scalar or has an unknown rank. Only what leads to it can tell.
  [[nodiscard]] bool may_lack_rank(PortId id) const {
    std::call_once(ranks_traced_, [this] {
      lacks_rank_.resize(tables_.ports.size());
      for (const Layer& layer : tables_.layers) {
        const bool loses = loses_rank(layer);
        for (const PortId port : layer.outputs) lacks_rank_[port] = loses && !tables_.ports[port].element.child("dim");
      }
    });
    return lacks_rank_[id];
  }

  [[nodiscard]] bool loses_rank(const Layer& layer) const {
    if (layer.kind == LayerKind::parameter) return !parse_shape(xml::attribute(layer.data, "shape"));
    if (wire::lists_word("If Loop", layer.type)) return true;
    const bool keeps_rank = layer.type.starts_with("Reduce") || layer.type == "Gather";
    return std::ranges::any_of(layer.inputs, [&](PortId input) {
      const PortId source = tables_.ports[input].source;
      if (!exists(source) || lacks_rank_[source]) return true;
      return !keeps_rank &&
             std::ranges::any_of(port_sizes(tables_.ports[input].element), [](std::int64_t size) { return size < 0; });
    });
  }

  void check_port(const Layer& layer, const Port& port, std::vector<Fault>& faults) const {
    if (!port.element) return;
    const Sizes sizes = port_sizes(port.element);
    if (std::ranges::any_of(sizes, [](std::int64_t size) { return size < -1; }))
      return add_fault(faults, FaultKind::bad_port, layer, "has a port with a dimension that is neither a size nor -1");
    if (!exists(port.source)) return;
    const Sizes fed = port_sizes(tables_.ports[port.source].element);
    const auto agree = [](std::int64_t a, std::int64_t b) { return a == b || a < 0 || b < 0; };
    if (!sizes.empty() && !fed.empty() && !std::ranges::equal(sizes, fed, agree))
      add_fault(faults, FaultKind::port_mismatch, layer,
                concat("declares an input of ", join(sizes, "×").substr(0, 200), ", but is fed ", join(fed, "×")));
  }

  Tables tables_;
  mutable std::once_flag ranks_traced_;
  mutable IdVector<PortId, bool> lacks_rank_;
};

/// A pipe or buffer has no name, so its weights are looked for under the name that converters use.
std::string weights_file_of(std::string_view path) {
  if (path.empty()) return "model.bin";
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return concat(name.substr(0, name.rfind('.')), ".bin");
}

Result<std::int64_t> version_of(pugi::xml_node root) {
  const std::string_view tag = root.name();
  if (tag != "net" && tag != "Net")
    return Error{ErrorKind::wrong_format,
                 concat("is XML, but not an OpenVINO model: its root is <", tag.substr(0, 80), ">, not <net>")};
  const std::optional<std::int64_t> version = wire::parse_number<std::int64_t>(xml::attribute(root, "version"));
  if (!version) return Error{ErrorKind::malformed, "has no IR version in its <net> element"};
  if (*version < 10)
    return Error{ErrorKind::wrong_format,
                 concat("is OpenVINO IR version ", *version,
                        ", which OpenVINO itself no longer reads; convert the source model again")};
  if (!root.child("layers")) return Error{ErrorKind::malformed, "has no <layers> in its <net> element"};
  return *version;
}

}  // namespace

Result<Model> read(wire::Bytes bytes, const OpenOptions& options, std::string path) {
  if (bytes.size() > most_bytes(options.limits))
    return Error{ErrorKind::limit, concat("holds more than ", most_bytes(options.limits),
                                          " bytes of XML; raise the limit with --max-nodes")};
  auto source = std::make_unique<IrSource>();
  Tables& tables = source->tables();
  bytes.will_scan();
  if (const Status parsed = xml::parse(bytes.text(), tables.document); !parsed) return parsed.error();
  const Result<std::int64_t> version = version_of(tables.document.document_element());
  if (!version) return version.error();

  Index index;
  index.header.format = openvino_format;
  index.header.ir_version = *version;
  tables.weights_file = weights_file_of(path);
  if (const Status indexed = index_graphs(tables, index, options.limits); !indexed) return indexed.error();
  name_values(tables, index);
  read_header(tables, index.header);
  return Model{std::move(bytes), std::move(index), std::move(source), std::move(path), options};
}

}  // namespace onnxlens::schema::openvino
