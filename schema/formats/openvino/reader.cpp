#include "reader.hpp"

#include <memory>
#include <onnxlens/schema/external.hpp>
#include <onnxlens/wire/parse.hpp>
#include <utility>

#include "constants.hpp"
#include "ports.hpp"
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

class IrSource final : public Source {
 public:
  Tables& tables() { return tables_; }
  /// They are those of the model that owns this.
  void read_from(const ExternalFiles& files) { files_ = &files; }

  [[nodiscard]] Node node(NodeId id) const override {
    const Layer& layer = tables_.layers[tables_.nodes[id]];
    Node node;
    node.name = layer.name;
    node.domain = layer.type.domain();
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
    LayerNotes notes{.opset = layer.type.version, .opset_number = layer.type.opset()};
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
    Declaration declared{own.name, types_[port], true, {}, {}};
    const bool is_result = layer.kind == LayerKind::result;
    if (is_result && !layer.inputs.empty())
      declared.layout = runtime_info(tables_.ports[layer.inputs[0]].element, "layout", "layout");
    if (declared.layout.empty()) declared.layout = tables_.ports[port].layout;
    if (tables_.is_legacy && (is_result || layer.kind == LayerKind::parameter))
      declared.exchanged_as = legacy_type(declared.type.element, layer.kind);
    return declared;
  }

  [[nodiscard]] std::vector<std::string> other_names(DeclarationId id) const override {
    const Port& port = tables_.ports[PortId{to_index(id)}];
    std::vector<std::string> names = tensor_names(port.all_names);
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

  [[nodiscard]] std::vector<std::string_view> strings(TensorId id) const override {
    const Tensor& tensor = tables_.constants[id].tensor;
    if (tensor.type != ElementType::string || tensor.storage != Storage::external) return {};
    // Constants may share bytes, so a small file could otherwise ask for any amount of work.
    constexpr std::uint64_t most_passes = 256;
    const Result<std::uint64_t> size = files_->size(tensor.external.location);
    if (!size || tables_.string_bytes / most_passes > *size) return {};
    const Result<wire::Bytes> packed = files_->bytes(tensor.external);
    return packed ? unpack_strings(packed->text()) : std::vector<std::string_view>{};
  }

  [[nodiscard]] const BodyLinks* body_links(GraphId id) const override { return &tables_.links[id]; }

  [[nodiscard]] std::vector<Fault> faults() const override {
    std::vector<Fault> faults = all_faults(tables_);
    for (const LayerId layer : types_.edited_parameters())
      add_fault(faults, FaultKind::port_mismatch, tables_.layers[layer],
                "has another shape than the ports after it were written for");
    return faults;
  }

 private:
  Tables tables_;
  PortTypes types_{tables_};
  const ExternalFiles* files_ = nullptr;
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
  index.header.format_title = "OpenVINO";
  index.header.ir_version = *version;
  tables.is_legacy = *version == 10;
  tables.weights_file = weights_file_of(path);
  if (const Status indexed = index_graphs(tables, index, options.limits); !indexed) return indexed.error();
  name_values(tables, index);
  read_header(tables, index.header);
  IrSource& owned = *source;
  Model model{std::move(bytes), std::move(index), std::move(source), std::move(path), options};
  owned.read_from(model.external_files());
  return model;
}

}  // namespace onnxlens::schema::openvino
