// Resampling of images.
#include <array>
#include <cmath>

#include "values.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

/// Runtimes multiply in float32. That is an integer formula only for scales such as 2 and 0.5.
Dim scaled(Op& op, Dim size, Dim scale) {
  if (!scale.is_known()) return {};
  const Dim result = round_down(multiply_elements(ElementType::float32, size, scale));
  if (!result.is_known()) op.unknowns_are(SymbolKind::varying);
  return result;
}

void keep_aspect_ratio(Op& op, Dims& sizes, std::span<const Dim> old_sizes, bool fits_inside) {
  std::optional<float> scale;
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    if (!sizes[at].is_constant() || old_sizes[at].constant_or(0) <= 0) {
      if (sizes[at].is_known()) op.unknowns_are(SymbolKind::varying);
      return void(std::ranges::fill(sizes, Dim{}));
    }
    const float own = static_cast<float>(sizes[at].constant_or(0)) / static_cast<float>(old_sizes[at].constant_or(1));
    scale = fits_inside ? std::min(scale.value_or(own), own) : std::max(scale.value_or(own), own);
  }
  for (std::size_t at = 0; at < sizes.size(); ++at)
    sizes[at] = Dim::from_real(std::round(scale.value_or(1) * static_cast<float>(old_sizes[at].constant_or(0))));
}

void resample(Op& op, DimList given, bool gives_sizes) {
  const DimList axes = op.list("axes");
  if (!op.shape(0).is_known() && (!given.is_known() || !axes.empty())) return;
  Dims dims = op.shape(0).is_known() ? Dims{op.shape(0)} : Dims(given.size(), Dim{});
  const auto count = static_cast<std::int64_t>(axes.empty() ? dims.size() : axes.size());
  if (given.is_known() && std::ssize(given) != count) return op.fail("needs one scale or size for each axis of {}");
  SmallVector<std::size_t, 8> places;
  Dims old_sizes;
  Dims sizes;
  for (std::int64_t at = 0; at < count; ++at) {
    const std::optional<std::size_t> axis = op.axis(axes.empty() ? at : axes[at].constant_or(0), dims.size());
    if (!axis) return;
    places.push_back(*axis);
    old_sizes.push_back(dims[*axis]);
    sizes.push_back(gives_sizes ? given.at(at) : scaled(op, dims[*axis], given.at(at)));
  }
  const std::string_view policy = op.text("keep_aspect_ratio_policy", "stretch");
  if (gives_sizes && policy != "stretch") keep_aspect_ratio(op, sizes, old_sizes, policy == "not_larger");
  for (std::size_t at = 0; at < places.size(); ++at) dims[places[at]] = sizes[at];
  op.set(0, dims);
}

void upsample(Op& op) {
  const std::optional<schema::Attribute> height = op.attribute("height_scale");
  const std::optional<schema::Attribute> width = op.attribute("width_scale");
  if (!height || !width) return resample(op, attribute_or_operand(op, "scales", 1), false);
  resample(op, op.intern(Dims{1, 1, Dim::from_real(height->number), Dim::from_real(width->number)}), false);
}

void resize(Op& op) {
  const bool gives_sizes = op.has(3) && op.dim(3, 0) != 0;
  resample(op, op.operand(gives_sizes ? 3 : 2), gives_sizes);
}

void grid_sample(Op& op) {
  const DimList grid = op.shape(1);
  if (grid.size() < 3) return op.shape(0).is_known() ? op.set_unknown_sizes(0, op.shape(0).size()) : void();
  Dims dims{simpler(op.dim(0, 0), grid[0]), op.dim(0, 1)};
  dims.append(grid.subspan(1, grid.size() - 2));
  op.set(0, dims);
}

void affine_grid(Op& op) {
  const DimList size = op.operand(1);
  if (size.size() < 3) return;
  Dims dims{simpler(op.dim(0, 0), size[0])};
  dims.append(size.subspan(2));
  dims.push_back(std::ssize(size) - 2);
  op.set(0, dims);
}

void crop_and_resize(Op& op) {
  const DimList size = op.operand(3);
  op.set(0, {op.dim(1, 0), op.dim(0, 1), size.at(0), size.at(1)});
}

void decode_image(Op& op) {
  op.set(0, {op.data_size(), op.data_size(), op.text("pixel_format") == "Grayscale" ? 1 : 3});
}

}  // namespace

std::span<const Rule> resize_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"Upsample Resize", upsample},
      {"Resize", resize, 11},
      {"GridSample", grid_sample},
      {"GridSample", grid_sample, 1, microsoft},
      {"AffineGrid", affine_grid},
      {"CropAndResize", crop_and_resize, 1, microsoft},
      {"ImageDecoder", decode_image},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
