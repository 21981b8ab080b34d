#include <onnxlens/analysis/weight_values.hpp>
#include <onnxlens/export/weight_elements.hpp>
#include <onnxlens/schema/elements.hpp>

namespace onnxlens::exporter {

Result<WeightElements> read_weight_elements(const schema::Model& model, TensorId id) {
  WeightElements elements{model.tensor(id)};
  if (elements.tensor.dims.size() > model.limits().max_rank) {
    return Error{ErrorKind::limit, concat("tensor ", elements.tensor.name, " has more than ", model.limits().max_rank,
                                          " dimensions; --max-rank raises the limit")};
  }
  elements.count = elements.tensor.elements().value_or(0);
  if (elements.are_strings()) {
    Result<std::vector<std::string_view>> strings = analysis::string_values(model, id);
    if (!strings) return strings.error();
    elements.strings = *std::move(strings);
    return elements;
  }
  Result<wire::Bytes> numbers = analysis::dense_data(model, id);
  if (!numbers) return numbers.error();
  elements.numbers = *std::move(numbers);
  return elements;
}

std::string widened(schema::ElementType type, wire::ByteSpan data, std::size_t count) {
  std::string wide;
  for (std::size_t at = 0; at < count; ++at) {
    if (schema::is_integer(type)) {
      wide += static_cast<char>(integer_at(type, data, at));
    } else {
      const auto number = static_cast<float>(number_at(type, data, at));
      wide += wire::as_text(std::as_bytes(std::span{&number, 1}));
    }
  }
  return wide;
}

}  // namespace onnxlens::exporter
