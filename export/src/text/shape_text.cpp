#include <onnxlens/export/shape_text.hpp>

namespace onnxlens::exporter {

void write_dim(JsonWriter& json, analysis::Dim dim) {
  dim.is_symbolic() ? json.value(to_string(dim)) : json.value(dim.constant());
}

void write_shape(JsonWriter& json, analysis::DimList shape) {
  if (!shape.is_known()) return json.null();
  json.array([&] {
    for (const analysis::Dim dim : shape) write_dim(json, dim);
  });
}

void write_fact_fields(JsonWriter& json, const analysis::Fact& fact) {
  json.key("dtype");
  fact.is_tensor() && schema::is_known(fact.type) ? json.value(schema::traits(fact.type).dtype) : json.null();
  write_shape(json.key("shape"), fact.shape);
  if (fact.kind != schema::TypeKind::tensor && fact.kind != schema::TypeKind::unknown)
    json.field("type", type_text(fact));
}

std::string fact_json(const analysis::Fact& fact) {
  Output output;
  JsonWriter json{output};
  json.object([&] { write_fact_fields(json, fact); });
  std::string line = output.take();
  line.pop_back();
  return line;
}

}  // namespace onnxlens::exporter
