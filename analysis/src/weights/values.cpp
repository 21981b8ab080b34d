#include <algorithm>
#include <cstring>
#include <onnxlens/analysis/weight_values.hpp>
#include <onnxlens/schema/elements.hpp>
#include <onnxlens/schema/weights.hpp>
#include <onnxlens/wire/pattern.hpp>
#include <onnxlens/wire/words.hpp>

namespace onnxlens::analysis {
namespace {

void copy_element(unsigned bits, wire::ByteSpan values, std::size_t from, std::string& dense, std::size_t to) {
  if (bits >= 8) {
    std::memcpy(&dense[to * (bits / 8)], &values[from * (bits / 8)], bits / 8);
    return;
  }
  const unsigned element = std::to_integer<unsigned>(values[from * bits / 8]) >> (from * bits % 8) & ((1U << bits) - 1);
  char& byte = dense[to * bits / 8];
  byte = static_cast<char>(static_cast<unsigned char>(byte) | element << (to * bits % 8));
}

/// The positions of a sparse tensor's values in the flattened tensor.
Result<std::vector<std::uint64_t>> sparse_positions(const schema::Model& model, const schema::Tensor& tensor) {
  const schema::Tensor indices = model.tensor(tensor.indices);
  const Result<wire::Bytes> data = model.data(tensor.indices);
  if (!data) return data.error();
  const Error misfit{ErrorKind::malformed,
                     concat("sparse tensor ", tensor.name, " has indices that do not fit its shape")};
  const std::optional<std::uint64_t> elements = tensor.elements();
  if (!elements || !schema::is_integer(indices.type)) return misfit;

  // An index is one position, or one coordinate for each axis.
  const schema::Sizes flat{static_cast<std::int64_t>(*elements)};
  const schema::Sizes& sizes = indices.dims.size() == 2 ? tensor.dims : flat;
  const std::uint64_t numbers = indices.elements().value_or(0);
  if (sizes.empty() || numbers % sizes.size() != 0 || model.tensor(tensor.values).elements() != numbers / sizes.size())
    return misfit;
  std::vector<std::uint64_t> positions(numbers / sizes.size());
  for (std::size_t at = 0; at < numbers; ++at) {
    const std::int64_t coordinate = integer_at(indices.type, data->span(), at);
    const std::int64_t size = sizes[at % sizes.size()];
    if (coordinate < 0 || coordinate >= size) return misfit;
    std::uint64_t& position = positions[at / sizes.size()];
    position = position * size + coordinate;
  }
  return positions;
}

}  // namespace

Result<std::vector<TensorId>> find_weights(const schema::Model& model, std::span<const std::string> patterns) {
  const std::vector<TensorId> all = schema::weight_ids(model);
  if (patterns.empty()) return all;
  std::vector<TensorId> found;
  for (const std::string& pattern : patterns) {
    const std::vector<TensorId> matches =
        NamePattern{pattern}.select(all, [&](TensorId id) { return weight_name(model, describe_weight(model, id)); });
    if (matches.empty())
      return Error{ErrorKind::usage, concat("has no weight named ", pattern, "; `weights` lists them")};
    found.insert(found.end(), matches.begin(), matches.end());
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

Result<std::vector<std::string_view>> string_values(const schema::Model& model, TensorId id) {
  const schema::Tensor tensor = model.tensor(id);
  if (tensor.storage == schema::Storage::external) {
    if (const Result<std::uint64_t> length = model.external_files().length(tensor.external); !length)
      return length.error();
  }
  std::vector<std::string_view> strings = model.strings(id);
  if (tensor.elements() == strings.size()) return strings;
  return Error{ErrorKind::malformed, concat("tensor ", tensor.name, " holds ", counted(strings.size(), "string"),
                                            ", which its shape does not fit")};
}

Result<wire::Bytes> dense_data(const schema::Model& model, TensorId id, std::uint64_t most_bytes) {
  const schema::Tensor tensor = model.tensor(id);
  if (tensor.storage != schema::Storage::sparse) return model.data(id);
  Result<wire::Bytes> values = model.data(tensor.values);
  if (!values) return values;
  const Result<std::vector<std::uint64_t>> positions = sparse_positions(model, tensor);
  if (!positions) return positions.error();

  const std::uint64_t size = tensor.bytes().value_or(UINT64_MAX);
  if (size > most_bytes)
    return Error{ErrorKind::limit,
                 concat("sparse tensor ", tensor.name, " takes more than ", most_bytes >> 20, " MiB when filled in")};
  std::string dense(size, '\0');
  for (std::size_t at = 0; at < positions->size(); ++at) {
    copy_element(traits(tensor.type).bits, values->span(), at, dense, (*positions)[at]);
  }
  return wire::Bytes::owning(std::move(dense));
}

}  // namespace onnxlens::analysis
