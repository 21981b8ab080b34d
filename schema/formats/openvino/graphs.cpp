// Layers, ports and edges into tables, one graph after another.
#include <algorithm>
#include <array>
#include <map>

#include "constants.hpp"
#include "ids.hpp"
#include "values.hpp"

namespace onnxlens::schema::openvino {
namespace {

using Side = FileIds::Side;

struct BodyTags {
  const char* body;
  const char* port_map;
};

constexpr std::array body_tags{BodyTags{"body", "port_map"}, BodyTags{"then_body", "then_port_map"},
                               BodyTags{"else_body", "else_port_map"}};

/// An execution graph has the same syntax, without versions and with names of its own for the ends.
LayerKind kind_of(const LayerType& type) {
  if (type.name == "Const" || type.name == "Constant") return LayerKind::constant;
  if (type.name == "Parameter" || (type.name == "Input" && type.version.empty())) return LayerKind::parameter;
  if (type.name == "Result" || (type.name == "Output" && type.version.empty())) return LayerKind::result;
  return LayerKind::node;
}

class GraphIndexer {
 public:
  GraphIndexer(Tables& tables, Index& index, const Limits& limits) : tables_(tables), index_(index), limits_(limits) {}

  Status run() {
    index_.graphs.emplace_back().name = xml::attribute(tables_.document.document_element(), "name");
    pending_.push_back({tables_.document.document_element()});
    for (std::size_t at = 0; at < pending_.size() && !refusal_; ++at) index_graph(to_id<GraphId>(at));
    if (refusal_) return *refusal_;
    if (newest_opset_ > 0) index_.header.opsets.push_back({"openvino", newest_opset_});
    return done;
  }

 private:
  struct PendingGraph {
    pugi::xml_node element;
    pugi::xml_node port_map{};
    std::uint32_t depth = 0;
  };

  void refuse(std::string cause) {
    if (!refusal_) refusal_ = Error{ErrorKind::limit, std::move(cause)};
  }

  void check_rank(std::size_t rank, const Layer& layer) {
    if (rank > limits_.max_rank)
      refuse(concat("layer ", layer.name.substr(0, 200), " has rank ", rank, ", past the limit of ", limits_.max_rank,
                    "; raise it with --max-rank"));
  }

  void fault(FaultKind kind, const Layer& layer, const std::string& predicate) {
    add_fault(tables_.faults, kind, layer, predicate);
  }

  void index_graph(GraphId id) {
    const PendingGraph pending = pending_[id];
    ids_ = {};
    const std::size_t first_layer = tables_.layers.size();
    for (const pugi::xml_node layer : pending.element.child("layers").children("layer")) add_layer(layer);
    if (tables_.layers.size() > limits_.max_nodes)
      return refuse(concat("has more than ", limits_.max_nodes, " layers; raise the limit with --max-nodes"));
    if (refusal_) return;
    std::vector<pugi::xml_node> bad_edges;
    for (const pugi::xml_node edge : pending.element.child("edges").children("edge")) {
      if (!add_edge(edge)) bad_edges.push_back(edge);
    }

    const std::size_t first_node = index_.nodes.size();
    for (const LayerId layer : IdRange<LayerId>{first_layer, tables_.layers.size()}) place_layer(layer, id);
    for (const pugi::xml_node edge : bad_edges) report_edge(edge);
    Graph& graph = index_.graphs[id];
    graph.nodes = {first_node, index_.nodes.size()};
    tables_.links.push_back(id == main_graph ? BodyLinks{}
                                             : link_body(tables_, tables_.layers[tables_.nodes[graph.owner]],
                                                         pending.port_map, ids_, graph.inputs.size()));
  }

  void add_layer(pugi::xml_node element) {
    const LayerType type = LayerType::of(xml::attribute(element, "type"), xml::attribute(element, "version"));
    const LayerId id =
        tables_.layers.add({element, element.child("data"), xml::attribute(element, "name"), type, kind_of(type)});
    Layer& layer = tables_.layers[id];
    const std::int64_t number = id_in(element, "id");
    if (number < 0) fault(FaultKind::bad_id, layer, "has no id that is a whole number");
    if (number >= 0 && !ids_.add(Side::layer, number, 0, to_index(id)))
      fault(FaultKind::bad_id, layer, concat("has the id ", number, " of an earlier layer"));
    layer.inputs = add_ports(element.child("input"), Side::input, id, number);
    layer.outputs = add_ports(layer.kind == LayerKind::result ? pugi::xml_node{} : element.child("output"),
                              Side::output, id, number);
    if (layer.kind == LayerKind::node || !layer.outputs.empty()) return;
    if (layer.kind != LayerKind::result) fault(FaultKind::bad_port, layer, "has no output port");
    tables_.ports.add({{}, id});
    tables_.sizes.close();
    layer.outputs = {tables_.ports.size() - 1, tables_.ports.size()};
  }

  IdRange<PortId> add_ports(pugi::xml_node side_element, Side side, LayerId layer, std::int64_t layer_number) {
    const std::size_t first = tables_.ports.size();
    for (const pugi::xml_node element : side_element.children("port")) {
      const PortId id =
          tables_.ports.add({.element = element, .layer = layer, .all_names = xml::attribute(element, "names")});
      const std::int64_t number = id_in(element, "id");
      const bool is_new = number >= 0 && ids_.add(side, layer_number, number, to_index(id));
      if (!is_new && ids_.layer(layer_number) == layer)
        fault(FaultKind::bad_id, tables_.layers[layer], "has a port without an id of its own");
      if (side == Side::output) read_output(tables_.ports[id]);
      tables_.sizes.close();
    }
    return {first, tables_.ports.size()};
  }

  void read_output(Port& port) {
    const Sizes sizes = port_sizes(port.element);
    check_rank(sizes.size(), tables_.layers[port.layer]);
    for (const std::int64_t size : sizes) tables_.sizes.push_back(size);
    port.type = element_type_of(xml::attribute(port.element, "precision"));
    port.layout = runtime_info(port.element, "layout", "layout").substr(0, 1000);
  }

  [[nodiscard]] PortId start_of(pugi::xml_node edge) const {
    return ids_.port(Side::output, id_in(edge, "from-layer"), id_in(edge, "from-port"));
  }
  [[nodiscard]] PortId end_of(pugi::xml_node edge) const {
    return ids_.port(Side::input, id_in(edge, "to-layer"), id_in(edge, "to-port"));
  }

  bool add_edge(pugi::xml_node edge) {
    const PortId from = start_of(edge);
    const PortId to = end_of(edge);
    if (!exists(from) || !exists(to) || exists(tables_.ports[to].source)) return false;
    tables_.ports[to].source = from;
    return true;
  }

  /// It is a fault of the layer that it leads to.
  void report_edge(pugi::xml_node edge) {
    const std::int64_t number = id_in(edge, "to-layer");
    const std::string words = concat("edge from layer ", id_in(edge, "from-layer"), " port ", id_in(edge, "from-port"),
                                     " to layer ", number, " port ", id_in(edge, "to-port"));
    const LayerId layer = ids_.layer(number);
    if (!exists(layer))
      return fault(number < 0 ? FaultKind::bad_edge : FaultKind::stray_edge, {}, "the " + words + " ends at no layer");
    fault(FaultKind::bad_edge, tables_.layers[layer],
          concat("has an ", words,
                 !exists(start_of(edge)) ? ", which starts at no output"
                 : !exists(end_of(edge)) ? ", which ends at no input"
                                         : ", which ends at an input that is fed already"));
  }

  void place_layer(LayerId id, GraphId graph) {
    Layer& layer = tables_.layers[id];
    if (layer.kind == LayerKind::parameter) {
      if (const auto shape = parse_shape(xml::attribute(layer.data, "shape"))) check_rank(shape->size(), layer);
      add_end(layer, index_.graphs[graph].inputs);
    }
    if (layer.kind == LayerKind::constant) add_constant(id, graph);
    if (layer.kind == LayerKind::result) add_end(layer, index_.graphs[graph].outputs);
    if (layer.kind == LayerKind::result && !layer.inputs.empty())
      tables_.ports[layer.outputs[0]].source = tables_.ports[layer.inputs[0]].source;
    if (layer.kind == LayerKind::node || (layer.kind == LayerKind::result && graph == main_graph && renames(layer)))
      add_node(id, graph);
    if (layer.kind == LayerKind::node) {
      for (const PortId port : layer.outputs) index_.graphs[graph].inner_values.push_back(declaration_of(port));
    }
    if (layer.kind == LayerKind::result && layer.inputs.empty()) fault(FaultKind::bad_port, layer, "has no input port");
    for (const PortId port : layer.inputs) {
      if (!exists(tables_.ports[port].source))
        fault(FaultKind::unconnected_port, layer, concat("has no edge to its input ", layer.inputs.position(port)));
    }
  }

  static void add_end(Layer& layer, std::vector<DeclarationId>& ends) {
    layer.position = static_cast<std::uint32_t>(ends.size());
    ends.push_back(declaration_of(layer.outputs[0]));
  }

  /// A value has one name, so a Result that names an input, or an earlier output, anew stays a node.
  bool renames(const Layer& result) {
    const PortId source = tables_.ports[result.outputs[0]].source;
    if (!exists(source)) return false;
    is_output_.resize(tables_.ports.size());
    const bool is_named =
        is_output_[source] || tables_.layers[tables_.ports[source].layer].kind == LayerKind::parameter;
    is_output_[source] = true;
    return is_named && !output_names(tables_, result).empty();
  }

  void add_constant(LayerId id, GraphId graph) {
    Layer& layer = tables_.layers[id];
    layer.constant = tables_.constants.next_id();
    tables_.constants.push_back({id, describe_constant(tables_, layer)});
    check_rank(tables_.constants[layer.constant].tensor.dims.size(), layer);
    index_.graphs[graph].initializers.push_back(layer.constant);
    index_.tensors.push_back({graph, no<NodeId>, TensorRole::initializer});
  }

  OperatorId operator_of(const Layer& layer) {
    newest_opset_ = std::max(newest_opset_, layer.type.opset().value_or(0));
    const std::string_view domain = layer.type.domain();
    const auto [known, is_new] = operators_.try_emplace({layer.type.name, domain}, index_.operators.next_id());
    if (is_new)
      index_.operators.push_back(
          {.domain = domain, .name = layer.type.name, .overload = {}, .format = openvino_format});
    return known->second;
  }

  void add_node(LayerId id, GraphId graph) {
    Layer& layer = tables_.layers[id];
    layer.node = tables_.nodes.add(id);
    const std::size_t first_setting = tables_.settings.size();
    for (const pugi::xml_attribute attribute : layer.data.attributes())
      tables_.settings.push_back({attribute.name(), attribute.value()});
    const std::size_t first_body = index_.graphs.size();
    for (const BodyTags& tags : body_tags) {
      if (const pugi::xml_node body = layer.element.child(tags.body))
        add_body(layer, graph, {body, layer.element.child(tags.port_map), pending_[graph].depth + 1});
    }
    if (index_.graphs.size() > first_body)
      index_.bodies.emplace_back(layer.node, IdRange<GraphId>{first_body, index_.graphs.size()});
    index_.nodes.push_back({operator_of(layer), {first_setting, tables_.settings.size()}});
  }

  void add_body(const Layer& holder, GraphId parent, const PendingGraph& body) {
    // A body lies three levels below its parent, as it does in ONNX.
    if (3 * std::uint64_t{body.depth} > limits_.max_nesting)
      refuse(concat("is nested more than ", limits_.max_nesting, " levels deep; raise the limit with --max-nesting"));
    Graph& graph = index_.graphs.emplace_back();
    graph.parent = parent;
    graph.owner = holder.node;
    graph.attribute = tables_.settings.add({body.element.name(), {}, pending_.add(body)});
  }

  Tables& tables_;
  Index& index_;
  const Limits& limits_;
  IdVector<GraphId, PendingGraph> pending_;
  FileIds ids_;
  std::map<std::pair<std::string_view, std::string_view>, OperatorId> operators_;
  IdVector<PortId, bool> is_output_;
  std::int64_t newest_opset_ = 0;
  std::optional<Error> refusal_;
};

}  // namespace

Status index_graphs(Tables& tables, Index& index, const Limits& limits) {
  return GraphIndexer{tables, index, limits}.run();
}

}  // namespace onnxlens::schema::openvino
