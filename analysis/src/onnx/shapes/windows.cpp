// Convolutions and pools.
#include <array>

#include "../../shapes/engine.hpp"
#include "rules.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

/// The attributes that place a sliding window, for each spatial axis.
class Window {
 public:
  Window(const Op& op, DimList kernel) : Window(op, kernel, op.list("pads")) {}
  Window(const Op& op, DimList kernel, DimList pads)
      : kernel_(kernel),
        strides_(op.list("strides")),
        dilations_(op.list("dilations")),
        pads_(pads),
        auto_pad_(op.text("auto_pad", "NOTSET")) {}

  [[nodiscard]] bool keeps_size() const { return auto_pad_.starts_with("SAME"); }
  [[nodiscard]] Dim stride(std::int64_t axis) const { return strides_.empty() ? 1 : strides_.at(axis); }
  [[nodiscard]] Dim dilation(std::int64_t axis) const { return dilations_.empty() ? 1 : dilations_.at(axis); }
  [[nodiscard]] Dim extent(std::int64_t axis) const { return (kernel_.at(axis) - 1) * dilation(axis) + 1; }
  [[nodiscard]] Dim pad(std::int64_t place) const {
    return pads_.empty() || auto_pad_ == "VALID" ? 0 : pads_.at(place);
  }
  [[nodiscard]] Dim padding(std::int64_t axis) const { return pad(axis) + pad(axis + std::ssize(pads_) / 2); }

  /// How many places the window takes along an axis of this size.
  [[nodiscard]] Dim places(Dim size, std::int64_t axis, bool rounds_up = false, Dim overhang = 0) const {
    if (!at_most(1, stride(axis))) return {};
    if (size.kind() == DimKind::min || size.kind() == DimKind::max) {
      // A larger size never has fewer places. Taken case by case, a chain of pools keeps a short formula.
      Dims cases;
      for (const Dim each : size.operands()) cases.push_back(places(each, axis, rounds_up, overhang));
      return combine(size.kind(), cases);
    }
    if (keeps_size()) return ceil_div(size, stride(axis));
    const Dim room = size + padding(axis) + overhang - extent(axis);
    if (!rounds_up) return floor_div(room, stride(axis)) + 1;
    // No window may start in the padding at the end.
    return min(ceil_div(room, stride(axis)) + 1, ceil_div(size + pad(axis), stride(axis)));
  }

  /// The same for a pool. ONNX Runtime and onnx's own inference divide towards zero, so a window that is
  /// longer than the axis by less than a stride has one place.
  [[nodiscard]] Dim pooled_places(Dim size, std::int64_t axis, bool rounds_up) const {
    const Dim fitting = places(size, axis, rounds_up);
    if (rounds_up || keeps_size() || at_most(1, fitting)) return fitting;
    return min(places(size, axis, false, stride(axis) - 1), max(fitting, 1));
  }

  /// The size from which the window's places would be `size`.
  [[nodiscard]] Dim spread(Dim size, std::int64_t axis) const {
    return (size - 1) * stride(axis) + extent(axis) - padding(axis);
  }

 private:
  DimList kernel_;
  DimList strides_;
  DimList dilations_;
  DimList pads_;
  std::string_view auto_pad_;
};

DimList kernel_of(const Op& op, std::size_t weight) {
  return op.shape(weight).size() > 2 ? DimList{op.shape(weight).subspan(2)} : op.list("kernel_shape");
}

/// Sets the first output to batch, channels and `size(input's size, axis)` for each spatial axis.
template <class Size>
void set_image(Op& op, Dim channels, std::size_t axes, Size size) {
  if (axes == 0) return;
  if (op.shape(0).is_known() && op.shape(0).size() != axes + 2)
    return op.fail("the window has another number of axes than {}");
  Dims dims{op.dim(0, 0), channels};
  for (std::int64_t axis = 0; axis < static_cast<std::int64_t>(axes); ++axis)
    dims.push_back(size(op.dim(0, axis + 2), axis));
  op.set(0, dims);
}

/// No runtime slides a window over an axis of no elements. Gives the size with that in mind.
Dim not_empty(Op& op, Dim size) {
  op.require_at_least(size, 1);
  return op.engine().algebra().current(size);
}

void transposed_convolution(Op& op, DimList pads) {
  const DimList kernel = kernel_of(op, 1);
  const Window window{op, kernel, pads};
  const DimList wanted = op.list("output_shape");
  const DimList extra = op.list("output_padding");
  op.agree(op.dim(0, 1), op.dim(1, 0), "the channels of {} do not fit the weight {}");
  set_image(op, op.dim(1, 1) * op.integer("group", 1), kernel.size(), [&](Dim size, std::int64_t axis) {
    if (!wanted.empty()) return wanted.at(axis - std::ssize(kernel));
    const Dim full = window.spread(size, axis) + (extra.empty() ? 0 : extra.at(axis));
    if (!window.keeps_size()) return full;
    // Runtimes differ where keeping the size would take negative padding.
    return at_most(size * window.stride(axis), full) ? size * window.stride(axis) : Dim{};
  });
}

void transposed_convolution_with_pads(Op& op) {
  const DimList pads = op.has(2) ? op.operand(2) : DimList{};
  if (pads.is_known() || !op.has(2)) transposed_convolution(op, pads);
}

void max_unpool(Op& op) {
  if (op.has(2)) return op.set(0, op.operand(2));
  const DimList kernel = op.list("kernel_shape");
  const Window window{op, kernel};
  set_image(op, op.dim(0, 1), kernel.size(), [&](Dim size, std::int64_t axis) { return window.spread(size, axis); });
}

void column_to_image(Op& op) {
  const DimList image = op.operand(1);
  if (!image.is_known()) return;
  Dims dims{op.dim(0, 0), floor_div(op.dim(0, 1), op.operand(2).product())};
  dims.append(image);
  op.set(0, dims);
}

void roi_align(Op& op) {
  op.set(0, {simpler(op.dim(1, 0), op.dim(2, 0)), op.dim(0, 1), op.integer("output_height", 1),
             op.integer("output_width", 1)});
}

void roi_pool(Op& op) {
  const DimList pooled = op.list("pooled_shape");
  op.set(0, {op.dim(1, 0), op.dim(0, 1), pooled.at(0), pooled.at(1)});
}

void causal_convolution(Op& op) {
  op.set(0, op.shape(0));
  const Dim kept = (op.dim(1, -1) - 1) * op.integer("dilation", 1);
  if (op.flag("channels_last")) {
    op.set(1, with_size(op, op.shape(0), 1, kept));
  } else if (op.shape(0).size() <= 3) {
    op.set(1, {op.dim(0, 0), op.dim(0, 1), kept});
  }
  if (op.flag("state_window")) op.set(1, with_new_axis(op, op.out(1).shape, 0, op.size("state_window")));
}

/// The sequences lie one after the other along the first axis.
void packed_causal_convolution(Op& op) {
  op.set(0, op.shape(0));
  op.set(1, op.shape(4));
  op.set(2, {op.dim(4, 0), op.integer("state_update_capacity", 0), op.dim(0, 1)});
}

}  // namespace

void convolution(Op& op, std::size_t weight) {
  const DimList kernel = kernel_of(op, weight);
  const Window window{op, kernel};
  op.agree(op.dim(0, 1), op.dim(weight, 1) * op.integer("group", 1), "the channels of {} do not fit the weight {}", 0,
           weight);
  const std::size_t axes = kernel.empty() ? std::max<std::size_t>(op.shape(0).size(), 2) - 2 : kernel.size();
  set_image(op, op.dim(weight, 0), axes, [&](Dim size, std::int64_t axis) {
    const Dim places = window.places(size, axis);
    if (at_most(places, -1)) op.fail("{} is smaller than the kernel of {}", &op.in(0), &op.in(weight));
    op.require_at_least(places, 1);
    return places;
  });
}

void pool(Op& op) {
  const DimList kernel = op.list("kernel_shape");
  const Window window{op, kernel};
  const bool rounds_up = op.flag("ceil_mode");
  set_image(op, op.dim(0, 1), kernel.size(), [&](Dim size, std::int64_t axis) {
    // The standard pads for the dilated window, and ONNX Runtime for the plain one.
    if (window.keeps_size() && window.dilation(axis) != 1) return Dim{};
    return window.pooled_places(not_empty(op, size), axis, rounds_up);
  });
  op.set(1, op.out(0).shape);
}

void global_pool(Op& op) {
  if (op.shape(0).size() < 2) return;
  Dims dims{op.shape(0).first(2)};
  dims.resize(op.shape(0).size(), 1);
  op.set(0, dims);
}

std::span<const Rule> window_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"Conv ConvInteger DeformConv", [](Op& op) { convolution(op, 1); }},
      {"QLinearConv", [](Op& op) { convolution(op, 3); }},
      {"ConvTranspose", [](Op& op) { transposed_convolution(op, op.list("pads")); }},
      {"ConvTransposeWithDynamicPads", transposed_convolution_with_pads, 1, microsoft},
      {"CausalConvWithState", causal_convolution},
      {"CausalConvWithState", causal_convolution, 1, microsoft},
      {"VarlenCausalConvWithState", packed_causal_convolution, 1, microsoft},
      {"AveragePool LpPool MaxPool", pool},
      {"MaxpoolWithMask", pool, 1, microsoft},
      {"GlobalAveragePool GlobalLpPool GlobalMaxPool", global_pool},
      {"MaxUnpool", max_unpool},
      {"Col2Im", column_to_image},
      {"RoiAlign", roi_align},
      {"MaxRoiPool", roi_pool},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
