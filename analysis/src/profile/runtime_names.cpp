#include "runtime_names.hpp"

#include <algorithm>
#include <onnxlens/wire/parse.hpp>

namespace onnxlens::analysis {
namespace {

using schema::ProfileKind;

/// Some releases of TensorRT's Myelin compiler write "layers.2" as "layers_2".
std::string without_dots(std::string name) {
  std::ranges::replace(name, '.', '_');
  return name;
}

}  // namespace

RuntimeNames::RuntimeNames(const schema::Model& model, ProfileKind kind) : names_(model), kind_(kind) {
  if (kind != ProfileKind::tensorrt) return;
  for (const NodeId id : model.nodes()) {
    const schema::Node node = model.node(id);
    // TensorRT calls a nameless node after its first output.
    std::string name =
        node.name.empty() && !node.outputs.empty() ? concat("node_of_", node.outputs[0]) : concat(node.name);
    names_.add(name, id);
    names_.add(without_dots(std::move(name)), id);
  }
}

SourceNames::Match RuntimeNames::find(std::string_view name) const {
  if (kind_ == ProfileKind::tensorrt) return find_tensorrt(name);
  if (const SourceNames::Match match = names_.find(name); match || kind_ != ProfileKind::openvino_counters)
    return match;
  // OpenVINO's GPU plug-in leaves a type before some names, as in "convolution:conv1".
  const std::size_t colon = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
  return colon != std::string_view::npos && name[colon] == ':' ? names_.find(name.substr(colon + 1))
                                                               : SourceNames::Match{};
}

/// Where a node becomes several layers, all but the first have "_" and a number after its name.
SourceNames::Match RuntimeNames::find_tensorrt(std::string_view name) const {
  if (const SourceNames::Match exact = names_.find_exact(name)) return exact;
  if (const std::size_t cut = name.rfind('_');
      cut != std::string_view::npos && wire::parse_number<std::uint64_t>(name.substr(cut + 1))) {
    if (const SourceNames::Match first = names_.find_exact(name.substr(0, cut)); exists(first.node)) return first;
  }
  return names_.find(name);
}

}  // namespace onnxlens::analysis
