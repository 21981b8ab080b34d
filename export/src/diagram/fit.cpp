#include "fit.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace onnxlens::exporter::drawing {
namespace {

/// How far the blocks, inputs and outputs are gathered up. Each step is for a model that does not fit with the last.
struct Coarseness {
  std::size_t most_children;
  Folding folding;
};
constexpr std::array<Coarseness, 4> coarser_steps{{{analysis::BlockOptions::usual_children, Folding::by_name},
                                                   {12, Folding::by_neighbours},
                                                   {8, Folding::all},
                                                   {4, Folding::all}}};

}  // namespace

Extent room_for(const DiagramOptions& options) {
  const bool is_part = !options.focus.empty() || !options.around.empty() || !options.from.empty() ||
                       !options.to.empty() || !options.expand.empty();
  const bool is_row = options.layout.direction == Direction::right;
  return {page.length * (is_row || !options.expand.empty() ? 2 : 1), page.breadth * (is_part ? 2 : 1), page.boxes};
}

PageFitter::PageFitter(std::shared_ptr<const Blocks> blocks, const Selection& selection, const DiagramOptions& options,
                       Steering steering, Draw draw)
    : selection_(selection),
      options_(options),
      steering_(std::move(steering)),
      draw_(std::move(draw)),
      is_fixed_(options.depth || !options.reveal.empty()),
      plan_{std::move(blocks)} {
  start(0);
}

Status PageFitter::fit() {
  for (std::size_t step = 1; !is_fixed_; ++step) {
    const Result<bool> fitted = show_less();
    if (!fitted) return fitted.error();
    // What the user has opened stays open, even past the page.
    if (*fitted || !options_.expand.empty() || step == coarser_steps.size()) break;
    start(step);
  }
  return done;
}

void PageFitter::start(std::size_t step) {
  if (step > 0 || !steering_.distinctions().empty()) {
    const analysis::BlockOptions coarser{selection_, steering_.distinctions(), coarser_steps[step].most_children};
    plan_.blocks = std::make_shared<const Blocks>(plan_.blocks->network(), coarser);
  }
  plan_ = {.blocks = plan_.blocks, .folding = coarser_steps[step].folding};
  forced_ = steering_.forced_open(*plan_.blocks);
  choice_ = {forced_, {}};
  if (!is_fixed_) {
    shut_ = steering_.forced_shut(*plan_.blocks);
    guesser_.emplace(*plan_.blocks, options_.layout.direction);
    // Inputs, outputs, the title and the legend take the rest.
    const Extent most = room_for(options_);
    room_ = {most.length - 200, most.breadth - 100, most.boxes - 6};
    choose();
  }
  redraw();
}

void PageFitter::choose() { choice_ = choose_open(*plan_.blocks, *guesser_, room_, forced_, shut_); }

void PageFitter::redraw() {
  plan_.open = choice_.all();
  const std::shared_ptr<const PlacedPieces> placed = draft_.placed;
  draft_ = draw_(plan_);
  draft_.placed = placed;
}

Result<bool> PageFitter::show_less() {
  const Extent most = room_for(options_);
  BlockId too_wide = no<BlockId>;
  bool has_chosen_again = false;
  for (std::size_t turn = 1;; ++turn, redraw()) {
    const Result<Extent> real = measure(draft_, options_.layout);
    if (!real) return real.error();
    if (fits(*real, most)) {
      if (!exists(too_wide) || std::exchange(has_chosen_again, true)) return true;
      // Less wanted blocks were closed before the one that was too wide, and may have room now.
      shut_.insert(too_wide);
      choose();
    } else if (real->breadth > most.breadth && plan_.towers == Towers::side_by_side && !has_open_detail()) {
      plan_.towers = Towers::in_a_row;
    } else if (real->length <= most.length && plan_.folding != Folding::all && has_many_ends()) {
      plan_.folding = plan_.folding == Folding::by_name ? Folding::by_neighbours : Folding::all;
    } else if (choice_.wanted.empty()) {
      return false;
    } else if (real->length > most.length && turn <= 3) {
      room_.length = guesser_->guess(plan_.open).length - (real->length - most.length) - 10;
      choose();
    } else {
      // The steps grow, but never so far that they take the most wanted blocks along with the others.
      const std::size_t kept = choice_.wanted.size() - std::min((choice_.wanted.size() + 1) / 2, 1 + turn * turn / 8);
      too_wide = real->breadth > most.breadth ? choice_.wanted[kept] : no<BlockId>;
      choice_.wanted.resize(kept);
    }
  }
}

/// Whether the inside of an attention or an MLP is shown, which matters less than how two stacks stand.
bool PageFitter::has_open_detail() const {
  const Blocks& blocks = *plan_.blocks;
  const auto is_stack = [&](BlockId id) { return blocks[id].kind == analysis::BlockKind::repeat; };
  const auto is_detail = [&](BlockId id) {
    using enum analysis::Idiom;
    return blocks[id].idiom == attention || blocks[id].idiom == mlp || blocks[id].idiom == gated_mlp;
  };
  return std::ranges::count_if(plan_.open, is_stack) >= 2 && std::ranges::any_of(choice_.wanted, is_detail);
}

bool PageFitter::has_many_ends() const {
  return std::ranges::count_if(draft_.boxes, [](const Box& box) { return !box.tensors.empty(); }) >
         (plan_.folding == Folding::by_name ? 10 : 20);
}

}  // namespace onnxlens::exporter::drawing
