#include "shape_flags.hpp"

#include <utility>

namespace onnxlens::cli {
namespace {

/// Cuts `a=1x8,b=1,8` before `b`. A comma counts only after a whole shape, since names may hold commas and `=`.
std::vector<std::string_view> split_shapes(std::string_view text) {
  std::vector<std::string_view> items;
  for (std::size_t equals = text.find('='); equals != std::string_view::npos; equals = text.find('=', equals + 1)) {
    const std::size_t comma = text.rfind(',', equals);
    if (comma == std::string_view::npos || !analysis::parse_shape_binding(text.substr(0, comma))) continue;
    items.push_back(text.substr(0, comma));
    text.remove_prefix(comma + 1);
    equals -= comma + 1;
  }
  items.push_back(text);
  return items;
}

}  // namespace

Result<analysis::ShapeOptions> ShapeFlags::options(analysis::ShapeOptions base) const {
  for (const std::string& text : dims_) {
    const Result<std::vector<analysis::DimBinding>> bindings = analysis::parse_dim_bindings(text);
    if (!bindings) return bindings.error();
    base.dims.insert(base.dims.end(), bindings->begin(), bindings->end());
  }
  for (const std::string& text : shapes_) {
    for (const std::string_view item : split_shapes(text)) {
      Result<analysis::ShapeBinding> binding = analysis::parse_shape_binding(item);
      if (!binding) return binding.error();
      base.shapes.push_back(*std::move(binding));
    }
  }
  return base;
}

Result<analysis::Shapes> ShapeFlags::infer(const schema::Model& model, analysis::ShapeOptions base) const {
  const Result<analysis::ShapeOptions> bound = options(std::move(base));
  return bound ? analysis::infer_shapes(model, *bound) : bound.error();
}

}  // namespace onnxlens::cli
