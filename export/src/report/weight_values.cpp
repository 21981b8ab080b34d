#include <algorithm>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/model_json.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/export/weight_elements.hpp>
#include <onnxlens/export/weight_report.hpp>
#include <onnxlens/schema/npy.hpp>

namespace onnxlens::exporter {
namespace {

using schema::ElementType;

std::string text_of_element(const WeightElements& elements, std::size_t at) {
  return elements.are_strings() ? concat('"', printable(elements.strings[at]), '"')
                                : element_text(elements.tensor.type, elements.numbers.span(), at);
}

/// "[2, 0, :]"
std::string row_label(const schema::Sizes& dims, std::uint64_t row) {
  if (dims.size() < 2) return {};
  std::string label = ":]";
  for (std::size_t axis = dims.size() - 1; axis-- > 0; row /= dims[axis])
    label.insert(0, concat(row % dims[axis], ", "));
  return "[" + label;
}

/// Calls `use` with the first and last `edge` of `count` positions, and `skip` between them.
template <class Use, class Skip>
void for_each_edge(std::uint64_t count, std::uint64_t edge, Use use, Skip skip) {
  for (std::uint64_t at = 0; at < count; ++at) {
    if (at == edge && count - edge > edge + 1) {
      skip();
      at = count - edge;
    }
    use(at);
  }
}

/// Returns whether it left elements out.
bool write_value_rows(Output& output, const WeightElements& elements, bool all) {
  if (elements.count == 0) return false;
  const schema::Sizes& dims = elements.tensor.dims;
  const std::uint64_t columns = dims.empty() ? 1 : dims.back();
  const std::uint64_t rows = elements.count / columns;
  const std::uint64_t edge = all || elements.count <= 1000 ? elements.count : 4;
  std::size_t width = 0;
  const std::uint64_t measured = std::min<std::uint64_t>(elements.count, 1000);
  for (std::size_t at = 0; at < measured; ++at)
    width = std::clamp<std::size_t>(display_width(text_of_element(elements, at)), width, 24);
  const std::size_t label_width = row_label(dims, rows - 1).size();
  const std::size_t per_line = std::max<std::size_t>(8, 96 / (width + 2));

  bool skipped = false;
  const auto write_row = [&](std::uint64_t row) {
    const std::string label = row_label(dims, row);
    output.write(label, std::string(label_width - label.size(), ' '));
    std::size_t written = 0;
    const auto write_cell = [&](std::uint64_t column) {
      const std::string cell = text_of_element(elements, row * columns + column);
      if (written++ % per_line == 0 && column != 0) output.write('\n', std::string(label_width, ' '));
      output.write(std::string(2 + width - std::min(width, display_width(cell)), ' '), cell);
    };
    for_each_edge(columns, edge, write_cell, [&] { output.write("  …"), skipped = true; });
    output.write('\n');
  };
  for_each_edge(rows, edge, write_row, [&] { output.write("…\n"), skipped = true; });
  return skipped;
}

Status write_npy_strings(const wire::OutputFile& file, const WeightElements& elements) {
  std::size_t length = 1;
  for (const std::string_view text : elements.strings) length = std::max(length, code_points(text).size());
  if (length * elements.count > 1 << 28)
    return Error{ErrorKind::limit, "the strings take more than 1 GiB when padded to one length"};
  Output output{file.file()};
  output.write(schema::npy::text_header(length, elements.tensor.dims));
  for (const std::string_view text : elements.strings) {
    std::u32string padded = code_points(text);
    padded.resize(length);
    output.write(wire::as_text(std::as_bytes(std::span{padded})));
  }
  return output.flush();
}

Status write_npy_numbers(const wire::OutputFile& file, const WeightElements& elements) {
  const ElementType type = elements.tensor.type;
  const std::uint64_t bits = traits(type).bits;
  const ElementType stored = schema::npy::storable_type(type);
  constexpr std::uint64_t piece = 1 << 19;
  elements.numbers.will_scan();
  Status status = file.write(schema::npy::header(stored, elements.tensor.dims));
  for (std::uint64_t first = 0; first < elements.count && status; first += piece) {
    const std::uint64_t count = std::min(piece, elements.count - first);
    const wire::ByteSpan data = elements.numbers.span().subspan(first * bits / 8, packed_size(type, count).value_or(0));
    status = stored == type ? file.write(wire::as_text(data)) : file.write(widened(type, data, count));
    elements.numbers.done_with(data);
  }
  return status;
}

}  // namespace

Status write_values_text(Output& output, const schema::Model& model, std::span<const TensorId> weights, bool all) {
  bool skipped = false;
  for (const TensorId& id : weights) {
    const Result<WeightElements> elements = read_weight_elements(model, id);
    if (!elements) return elements.error();
    output.write(&id == weights.data() ? "" : "\n", shortened(weight_name(model, describe_weight(model, id)), 400),
                 "  ", element_name(elements->tensor.type), ' ', sizes_text(elements->tensor.dims), '\n');
    skipped |= write_value_rows(output, *elements, all);
  }
  if (skipped) output.write("\n--all prints every value, and -o FILE.npy saves them.\n");
  return done;
}

Status write_values_json(Output& output, const schema::Model& model, std::span<const TensorId> weights) {
  for (const TensorId id : weights) {
    if (const Result<WeightElements> elements = read_weight_elements(model, id); !elements) return elements.error();
  }
  JsonWriter json{output};
  const auto write_entry = [&](TensorId id) {
    write_weight_members(json, model, describe_weight(model, id));
    const WeightElements elements = *read_weight_elements(model, id);
    json.key("values");
    elements.are_strings() ? json.values(elements.strings)
                           : write_elements(json, elements.tensor.type, elements.numbers.span(), elements.count);
    elements.numbers.done_with(elements.numbers.span());
  };
  json.object([&] {
    json.key("weights").array([&] {
      for (const TensorId id : weights) json.object([&] { write_entry(id); });
    });
  });
  return done;
}

Status save_npy(const std::string& path, const schema::Model& model, TensorId weight) {
  const Result<WeightElements> elements = read_weight_elements(model, weight);
  if (!elements) return elements.error();
  const auto about_output = [&](Error error) {
    error.cause = concat(path, ": ", error.cause);
    return error;
  };
  Result<wire::OutputFile> file = wire::OutputFile::create(path);
  if (!file) return about_output(file.error());
  Status status = (elements->are_strings() ? write_npy_strings : write_npy_numbers)(*file, *elements);
  if (status) status = file->commit();
  return status ? status : about_output(status.error());
}

}  // namespace onnxlens::exporter
