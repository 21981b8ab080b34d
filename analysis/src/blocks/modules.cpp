#include "modules.hpp"

#include <algorithm>
#include <optional>

#include "../dialect.hpp"

namespace onnxlens::analysis::blocks {
namespace {

constexpr std::size_t longest_module = 400;

bool ends_part(std::string_view path, std::size_t at) {
  if (at >= path.size() || path[at] == '/') return true;
  return path[at] == '.' && (at + 1 == path.size() || path[at + 1] < '0' || path[at + 1] > '9');
}

}  // namespace

std::string_view module_of(const schema::Model& model, NodeId node) {
  const schema::Node text = model.node(node);
  if (const std::string_view stated = dialect_of(model).stated_module(text); !stated.empty())
    return stated.substr(0, longest_module);
  // Converters join the names of fused operators with semicolons.
  std::string_view name = text.name.substr(0, longest_module);
  if (name.find('/') == std::string_view::npos && !text.outputs.empty() && !exists(model.op(node).function))
    name = text.outputs[0].substr(0, longest_module);
  name = name.substr(0, name.find(';'));
  if (const std::string_view tail = dialect_of(model).split_tail; name.ends_with(tail)) name.remove_suffix(tail.size());
  if (name.starts_with('/')) name.remove_prefix(1);
  const std::size_t slash = name.rfind('/');
  return slash == std::string_view::npos ? std::string_view{} : name.substr(0, slash);
}

std::string_view module_of_weight(const schema::Model& model, NodeId node) {
  constexpr std::string_view tail = ".weight";
  const schema::Node reader = model.node(node);
  const std::string_view name = reader.inputs.size() > 1 ? reader.inputs[1] : "";
  return name.ends_with(tail) && name.size() <= longest_module ? name.substr(0, name.size() - tail.size()) : "";
}

std::size_t part_end(std::string_view path, std::size_t from) {
  while (!ends_part(path, from)) ++from;
  return from;
}

std::string_view common_module(std::string_view a, std::string_view b) {
  auto size = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  while (size > 0 && !(ends_part(a, size) && ends_part(b, size))) --size;
  return a.substr(0, size);
}

std::string_view shared_module(std::span<const std::string_view> modules) {
  std::optional<std::string_view> shared;
  for (const std::string_view module : modules) {
    if (!module.empty()) shared = shared ? common_module(*shared, module) : module;
  }
  return shared.value_or(std::string_view{});
}

std::string_view last_part(std::string_view path) {
  std::size_t start = path.size();
  while (start > 0 && !ends_part(path, start - 1)) --start;
  return path.substr(start);
}

std::string_view without_index(std::string_view part) {
  part = part.substr(0, part.find_last_not_of("0123456789") + 1);
  return part.substr(0, part.find_last_not_of("._") + 1);
}

}  // namespace onnxlens::analysis::blocks
