#include <onnxlens/analysis/window.hpp>

#include "dialect.hpp"

namespace onnxlens::analysis {

Window window_of(const schema::Model& model, NodeId node, DimList weight) {
  const WindowTerms terms = dialect_of(model).window_terms(model.op(node));
  const auto attribute = [&](std::string_view name) {
    return model.attribute(node, name).value_or(schema::Attribute{});
  };
  Window window{schema::Sizes{attribute(terms.kernel).integers}, schema::Sizes{attribute("strides").integers},
                schema::Sizes{attribute("dilations").integers}};
  const std::size_t first_spatial = terms.groups.empty() ? 3 : 2;
  if (window.kernel.empty() && weight.size() > first_spatial && weight.is_constant()) {
    for (const Dim size : weight.subspan(first_spatial)) window.kernel.push_back(size.constant_or(0));
  }
  const std::int64_t groups = terms.groups.empty() ? weight.at(0).constant_or(1) : attribute(terms.groups).integer;
  window.is_depthwise = groups > 1 && weight.at(static_cast<std::int64_t>(first_spatial) - 1) == Dim{1};
  return window;
}

}  // namespace onnxlens::analysis
