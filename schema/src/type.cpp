#include <onnxlens/schema/type.hpp>

namespace onnxlens::schema {

std::string to_string(const Type& type) {
  const std::string element{traits(type.element).onnx_name};
  const std::string inner = type.inner.empty() ? "unknown" : to_string(type.inner.front());
  switch (type.kind) {
    case TypeKind::tensor: return "tensor(" + element + ")";
    case TypeKind::sparse_tensor: return "sparse_tensor(" + element + ")";
    case TypeKind::sequence: return "seq(" + inner + ")";
    case TypeKind::map: return "map(" + element + "," + inner + ")";
    case TypeKind::optional: return "optional(" + inner + ")";
    case TypeKind::opaque:
      return "opaque(" + std::string{type.opaque_domain} + (type.opaque_domain.empty() ? "" : ",") +
             std::string{type.opaque_name} + ")";
    case TypeKind::unknown: break;
  }
  return "unknown";
}

}  // namespace onnxlens::schema
