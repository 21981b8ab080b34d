#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/lists.hpp>
#include <span>
#include <string>
#include <vector>

#include "../xml.hpp"
#include "layer_types.hpp"

// An IR as flat tables. Parameter, Result and Const layers become a graph's inputs, outputs and
// initializers; the rest are nodes.
namespace onnxlens::schema::openvino {

enum class LayerId : std::uint32_t {};
enum class PortId : std::uint32_t {};

enum class LayerKind : std::uint8_t { node, parameter, result, constant };

struct Layer {
  pugi::xml_node element;
  pugi::xml_node data;
  std::string_view name;
  LayerType type;
  LayerKind kind = LayerKind::node;
  NodeId node = no<NodeId>;
  TensorId constant = no<TensorId>;
  std::uint32_t position = 0;  ///< Of a Parameter or Result among those of its graph.
  IdRange<PortId> inputs{};
  IdRange<PortId> outputs{};
};

/// Its id is also that of its `Declaration`. A Result gets an output, which stands for the graph's.
struct Port {
  pugi::xml_node element;
  LayerId layer;
  PortId source = no<PortId>;    ///< For an input, and for a Result's output: the output that feeds it.
  std::string_view name{};       ///< Of an output's value. No other value in the model has it.
  std::string_view all_names{};  ///< A list, as in the attribute `names`.
  // Of an output. Any number of edges may start there, so its element is read only once.
  ElementType type = ElementType::undefined;
  std::string_view layout{};
};

inline DeclarationId declaration_of(PortId port) { return DeclarationId{to_index(port)}; }

/// An attribute of `<data>`, or a body.
struct Setting {
  std::string_view name;
  std::string_view text{};
  GraphId body = no<GraphId>;
};

struct Constant {
  LayerId layer;
  Tensor tensor;
};

struct Tables {
  pugi::xml_document document;
  std::string weights_file;
  bool is_legacy = false;  ///< Version 10.
  IdVector<LayerId, Layer> layers;
  IdVector<PortId, Port> ports;
  wire::Lists<std::int64_t> sizes;  ///< For each port, `port_sizes`; none for an input.
  IdVector<NodeId, LayerId> nodes;
  IdVector<AttributeId, Setting> settings;
  IdVector<TensorId, Constant> constants;
  std::uint64_t string_bytes = 0;  ///< The sizes of all string constants.
  IdVector<GraphId, BodyLinks> links;
  std::vector<Fault> faults;
  std::deque<std::string> texts;  ///< What the file does not hold as it stands.

  std::string_view keep(std::string text) { return texts.emplace_back(std::move(text)); }
};

/// One value of an entry of the element's `<rt_info>`; empty if there is none.
inline std::string_view runtime_info(pugi::xml_node element, const char* name, const char* key) {
  return xml::attribute(element.child("rt_info").find_child_by_attribute("name", name), key);
}

/// The list of names that a Result gives its tensor. Version 10 has none.
inline std::string_view output_names(const Tables& tables, const Layer& result) {
  return tables.is_legacy ? std::string_view{} : xml::attribute(result.element, "output_names");
}

/// Notes a fault, unless there are many already. `predicate` follows the layer's type and name.
void add_fault(std::vector<Fault>& faults, FaultKind kind, const Layer& layer, const std::string& predicate);
/// Those that were noted while reading, and those of single layers and ports.
std::vector<Fault> all_faults(const Tables& tables);

/// Fills all but the header and the names of values.
Status index_graphs(Tables& tables, Index& index, const Limits& limits);
/// Names every value. A Result that gives a value a second name must be a node by then.
void name_values(Tables& tables, const Index& index);
void read_header(Tables& tables, Header& header);

/// The names in a port's `names` or a Result's `output_names`, sorted.
std::vector<std::string> tensor_names(std::string_view list);

}  // namespace onnxlens::schema::openvino
