// What is wrong with single layers and ports. Only `check` asks, so it is not looked for while reading.
#include <algorithm>
#include <onnxlens/wire/words.hpp>

#include "tables.hpp"
#include "values.hpp"

namespace onnxlens::schema::openvino {
namespace {

std::string in_quotes(std::string_view text) { return concat('"', text.substr(0, 80), '"'); }

class FaultFinder {
 public:
  explicit FaultFinder(const Tables& tables) : tables_(tables), faults_(tables.faults) {}

  std::vector<Fault> run() && {
    for (const Layer& layer : tables_.layers) {
      check_heading(layer);
      if (layer.kind == LayerKind::parameter) check_parameter(layer);
      if (layer.kind == LayerKind::constant) check_constant_type(layer);
      for (const PortId port : layer.inputs) check_sizes(layer, tables_.ports[port]);
      for (const PortId port : layer.outputs) check_output(layer, tables_.ports[port]);
    }
    return std::move(faults_);
  }

 private:
  void fault(FaultKind kind, const Layer& layer, const std::string& predicate) {
    add_fault(faults_, kind, layer, predicate);
  }

  void check_heading(const Layer& layer) {
    for (const char* const attribute : {"name", "type", "version"}) {
      if (!layer.element.attribute(attribute)) return fault(FaultKind::bad_layer, layer, concat("has no ", attribute));
    }
    if (layer.type.is_missing())
      fault(FaultKind::unknown_layer, layer, concat("has a type that is not in ", layer.type.version.substr(0, 80)));
  }

  void check_parameter(const Layer& layer) {
    if (!layer.data) return fault(FaultKind::bad_layer, layer, "has no <data>");
    const pugi::xml_attribute type = layer.data.attribute("element_type");
    if (type && !is_element_type_name(lower_case(type.value())))
      fault(FaultKind::bad_layer, layer, "has the unknown element_type " + in_quotes(type.value()));
    if (const std::string_view shape = xml::attribute(layer.data, "shape"); !is_shape(shape))
      fault(FaultKind::bad_layer, layer, concat("has ", in_quotes(shape), " for its shape"));
  }

  void check_constant_type(const Layer& layer) {
    const std::string_view type = xml::attribute(layer.data, "element_type");
    if (!is_element_type_name(type))
      fault(FaultKind::bad_constant, layer,
            type.empty() ? "has no element_type" : "has the unknown element_type " + in_quotes(type));
  }

  void check_output(const Layer& layer, const Port& port) {
    if (!port.element) return;
    const std::string_view precision = xml::attribute(port.element, "precision");
    if (!is_precision_name(precision))
      fault(FaultKind::bad_port, layer,
            precision.empty() ? "has an output without a precision"
                              : "has an output of the unknown precision " + in_quotes(precision));
    check_sizes(layer, port);
  }

  void check_sizes(const Layer& layer, const Port& port) {
    const Sizes sizes = port_sizes(port.element);
    if (std::ranges::any_of(sizes, [](std::int64_t size) { return size < -1; }))
      return fault(FaultKind::bad_port, layer, "has a port with a dimension that is neither a size nor -1");
    if (sizes.empty() || !exists(port.source)) return;
    const std::span<const std::int64_t> fed = tables_.sizes[to_index(port.source)];
    const auto agree = [](std::int64_t a, std::int64_t b) { return a == b || a < 0 || b < 0; };
    if (!fed.empty() && !std::ranges::equal(sizes, fed, agree))
      fault(FaultKind::port_mismatch, layer,
            concat("declares an input of ", join(sizes, "×"), ", but is fed ", join(fed, "×")));
  }

  const Tables& tables_;
  std::vector<Fault> faults_;
};

}  // namespace

void add_fault(std::vector<Fault>& faults, FaultKind kind, const Layer& layer, const std::string& predicate) {
  constexpr std::size_t most_faults = 10'000;
  if (faults.size() >= most_faults) return;
  const std::string subject =
      layer.element ? concat(layer.type.name.substr(0, 80), " layer \"", layer.name.substr(0, 200), "\" ") : "";
  faults.push_back({kind, subject + predicate, layer.node, layer.constant});
}

std::vector<Fault> all_faults(const Tables& tables) { return FaultFinder{tables}.run(); }

}  // namespace onnxlens::schema::openvino
