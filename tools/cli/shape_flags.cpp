#include "shape_flags.hpp"

#include <utility>

namespace onnxlens::cli {

Result<analysis::ShapeOptions> ShapeFlags::options(analysis::ShapeOptions base) const {
  for (const std::string& text : dims_) {
    const Result<std::vector<analysis::DimBinding>> bindings = analysis::parse_dim_bindings(text);
    if (!bindings) return bindings.error();
    base.dims.insert(base.dims.end(), bindings->begin(), bindings->end());
  }
  for (const std::string& text : shapes_) {
    Result<analysis::ShapeBinding> binding = analysis::parse_shape_binding(text);
    if (!binding) return binding.error();
    base.shapes.push_back(*std::move(binding));
  }
  return base;
}

Result<analysis::Shapes> ShapeFlags::infer(const schema::Model& model, analysis::ShapeOptions base) const {
  const Result<analysis::ShapeOptions> bound = options(std::move(base));
  return bound ? analysis::infer_shapes(model, *bound) : bound.error();
}

}  // namespace onnxlens::cli
