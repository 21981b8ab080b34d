#include <array>
#include <onnxlens/schema/attribute.hpp>

namespace onnxlens::schema {

std::string_view to_string(AttributeKind kind) {
  static constexpr std::array<std::string_view, 15> names{
      "unknown", "float",   "int",    "string",        "tensor",         "graph",      "floats",     "ints",
      "strings", "tensors", "graphs", "sparse_tensor", "sparse_tensors", "type_proto", "type_protos"};
  return names[static_cast<std::size_t>(kind)];
}

}  // namespace onnxlens::schema
