// Reads the values of `--dim` and `--shape`.
#include <algorithm>
#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/parse.hpp>

namespace onnxlens::analysis {
namespace {

std::optional<std::int64_t> parse_bound_size(std::string_view text) {
  const std::optional<std::int64_t> size = wire::parse_number<std::int64_t>(text);
  return size >= 0 ? size : std::nullopt;
}

}  // namespace

Result<std::vector<DimBinding>> parse_dim_bindings(std::string_view text) {
  std::vector<DimBinding> bindings;
  // A name may hold commas, so each item runs to the first comma after its `=`.
  for (std::string_view rest = text; !rest.empty() || bindings.empty();) {
    const std::size_t equals = rest.find('=');
    const std::size_t end = std::min(rest.find(',', equals), rest.size());
    const std::optional<std::int64_t> size =
        equals < end ? parse_bound_size(rest.substr(equals + 1, end - equals - 1)) : std::nullopt;
    if (!size) return Error{ErrorKind::usage, concat('"', text, "\" is not a name and a size, such as batch=1")};
    bindings.push_back({std::string{wire::trimmed(rest.substr(0, equals))}, *size});
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return bindings;
}

Result<ShapeBinding> parse_shape_binding(std::string_view text) {
  const Error malformed{ErrorKind::usage,
                        concat('"', text, "\" is not an input and a shape, such as input=1x3x224x224")};
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos) return malformed;
  ShapeBinding binding{std::string{wire::trimmed(text.substr(0, equals))}, {}};
  std::string_view rest = wire::trimmed(text.substr(equals + 1));
  if ((rest.starts_with('[') && rest.ends_with(']')) || (rest.starts_with('(') && rest.ends_with(')')))
    rest = rest.substr(1, rest.size() - 2);
  constexpr std::string_view times = "×";
  while (!rest.empty()) {
    const std::size_t end = std::min({rest.find_first_of("xX,"), rest.find(times), rest.size()});
    const std::optional<std::int64_t> size = parse_bound_size(rest.substr(0, end));
    if (!size) return malformed;
    binding.sizes.push_back(*size);
    rest.remove_prefix(end);
    rest.remove_prefix(rest.starts_with(times) ? times.size() : std::min<std::size_t>(1, rest.size()));
  }
  return binding;
}

}  // namespace onnxlens::analysis
