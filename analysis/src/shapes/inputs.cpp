// The main graph's inputs, their symbols, and the sizes that a caller binds them to.
#include <algorithm>
#include <onnxlens/analysis/dim_names.hpp>
#include <onnxlens/wire/concat.hpp>
#include <unordered_map>

#include "engine.hpp"

namespace onnxlens::analysis::shapes {
namespace {

using Sizes = std::unordered_map<std::string, std::int64_t, wire::TextHash>;

struct Input {
  ValueId id;
  std::string_view name;
  schema::Type type;
  const ShapeBinding* binding = nullptr;
};

bool is_dynamic(const schema::Dimension& dimension) { return dimension.size.value_or(-1) < 0; }

std::string axis_name(const Input& input, std::size_t axis) { return concat(input.name, '[', axis, ']'); }

std::string symbol_name(const Input& input, const schema::Dimension& dimension, std::size_t axis) {
  return is_placeholder(dimension.name) ? axis_name(input, axis) : std::string{dimension.name};
}

std::span<const schema::Dimension> dimensions_of(const Input& input) {
  return input.type.shape ? *input.type.shape : std::span<const schema::Dimension>{};
}

template <class Visit>
void for_each_dynamic(const std::vector<Input>& inputs, Visit visit) {
  for (const Input& input : inputs) {
    const std::span<const schema::Dimension> dimensions = dimensions_of(input);
    for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
      if (is_dynamic(dimensions[axis])) visit(input, axis, symbol_name(input, dimensions[axis], axis));
    }
  }
}

Error names_nothing(std::string_view name, std::string_view what, std::vector<std::string> names) {
  constexpr std::size_t most = 40;
  if (names.size() > most) {
    names[most] = concat("and ", names.size() - most, " more");
    names.resize(most + 1);
  }
  return {ErrorKind::usage, concat("no ", what, " is called \"", name, "\"; ",
                                   names.empty() ? "the model has none" : "there are: ", join(names, ", "))};
}

Status attach_shape(const ShapeBinding& binding, std::vector<Input>& inputs) {
  const auto input = std::ranges::find(inputs, binding.input, &Input::name);
  if (input == inputs.end()) {
    std::vector<std::string> names;
    names.reserve(inputs.size());
    for (const Input& each : inputs) names.emplace_back(each.name);
    return names_nothing(binding.input, "input", std::move(names));
  }
  const std::string given = join(binding.sizes, "×");
  if (!input->type.is_tensor() && input->type.kind != TypeKind::unknown)
    return Error{ErrorKind::usage, concat("input ", input->name, " is ", to_string(input->type), " and has no shape")};
  const auto fits = [](const schema::Dimension& dimension, std::int64_t size) {
    return is_dynamic(dimension) || dimension.size == size;
  };
  if (input->type.shape && !std::ranges::equal(dimensions_of(*input), binding.sizes, fits)) {
    const std::string declared = join(dimensions_of(*input), "×", [](const schema::Dimension& dimension) {
      return !is_dynamic(dimension) ? concat(dimension.size.value_or(0))
                                    : std::string{dimension.name.empty() ? "?" : dimension.name};
    });
    return Error{ErrorKind::usage,
                 concat("input ", input->name, " has the shape ", declared.empty() ? "scalar" : declared, ", which ",
                        given.empty() ? "a scalar" : given, " does not fit")};
  }
  input->binding = &binding;
  return done;
}

Status check_bounds(const Sizes& sizes, const std::vector<Input>& inputs) {
  Status status = done;
  for_each_dynamic(inputs, [&](const Input& input, std::size_t axis, const std::string& name) {
    const schema::Dimension& dimension = dimensions_of(input)[axis];
    const auto bound = sizes.find(name);
    if (bound == sizes.end() || (dimension.least <= bound->second && bound->second <= dimension.most)) return;
    status = Error{ErrorKind::usage, concat(name, " is bounded to ", dimension.least, "..",
                                            dimension.has_upper_bound() ? concat(dimension.most) : "",
                                            ", so it cannot be ", bound->second)};
  });
  return status;
}

/// The size of each symbol that the options bind.
Result<Sizes> bound_sizes(const ShapeOptions& options, const std::vector<Input>& inputs) {
  Sizes sizes;
  for_each_dynamic(inputs, [&](const Input& input, std::size_t axis, const std::string& name) {
    if (input.binding != nullptr) sizes.emplace(name, input.binding->sizes[axis]);
  });
  const Sizes from_shapes = sizes;
  if (options.dims.empty()) return sizes;

  std::vector<std::string> names;
  std::unordered_map<std::string, std::string, wire::TextHash> meanings;  // By a symbol's name, and by its axes.
  for_each_dynamic(inputs, [&](const Input& input, std::size_t axis, const std::string& name) {
    if (meanings.insert_or_assign(name, name).second) names.push_back(name);
    meanings[axis_name(input, axis)] = name;
  });
  for (const DimBinding& binding : options.dims) {
    const auto found = meanings.find(binding.name);
    if (found == meanings.end()) return names_nothing(binding.name, "dynamic dimension", std::move(names));
    const std::string& meant = found->second;
    if (const auto other = from_shapes.find(meant); other != from_shapes.end() && other->second != binding.size)
      return Error{ErrorKind::usage, concat(meant, " is given as both ", other->second, " and ", binding.size)};
    sizes[meant] = binding.size;
  }
  return sizes;
}

}  // namespace

Status Engine::bind_inputs() {
  std::vector<Input> inputs;
  for (const ValueId id : wiring_.inputs(main_graph)) {
    const schema::Value& value = wiring_.value(id);
    if (!exists(value.initializer)) inputs.push_back({id, value.name, model_.declaration(value.declaration).type});
  }
  for (const ShapeBinding& binding : options_.shapes) {
    if (Status attached = attach_shape(binding, inputs); !attached) return attached;
  }
  const Result<Sizes> sizes = bound_sizes(options_, inputs);
  if (!sizes) return sizes.error();
  if (Status within = check_bounds(*sizes, inputs); !within) return within;

  const auto dim_of = [&](const Input& input, std::size_t axis) -> Dim {
    const schema::Dimension& dimension = dimensions_of(input)[axis];
    if (!is_dynamic(dimension)) return dimension.size.value_or(0);
    if (const std::optional<std::uint32_t> known = input_names_.find(dimension.name)) return named_dims_[*known];
    const std::string name = symbol_name(input, dimension, axis);
    const auto bound = sizes->find(name);
    const Dim dim = bound != sizes->end() ? bound->second
                                          : algebra().symbol({SymbolKind::input,
                                                              name,
                                                              input.id,
                                                              static_cast<std::uint32_t>(axis),
                                                              no<NodeId>,
                                                              {dimension.least, dimension.most}});
    if (dim.is_symbolic() && dimension.is_bounded()) algebra().assume_within(dim, {dimension.least, dimension.most});
    if (dim.is_symbolic()) tables_->symbols.push_back(dim.symbol());
    if (!is_placeholder(dimension.name) && input_names_.add_view(dimension.name).is_new) named_dims_.push_back(dim);
    return dim;
  };
  for (const Input& input : inputs) {
    Dims dims;
    check_rank(dimensions_of(input).size(), input.name);
    for (std::size_t axis = 0; axis < dimensions_of(input).size() && !refusal_; ++axis)
      dims.push_back(dim_of(input, axis));
    Fact fact = declared(input.type);
    if (input.binding != nullptr) {
      dims.clear();
      for (const std::int64_t size : input.binding->sizes) dims.push_back(size);
      if (!fact.is_tensor()) fact.kind = TypeKind::tensor;
    }
    if (input.binding != nullptr || fact.shape.is_known()) fact.shape = algebra().list(dims);
    fact.from_data = true;
    place(input.id) = facts().intern(fact);
  }
  return done;
}

}  // namespace onnxlens::analysis::shapes
