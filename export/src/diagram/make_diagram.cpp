#include <algorithm>
#include <onnxlens/export/make_diagram.hpp>
#include <onnxlens/export/text.hpp>
#include <utility>

#include "hash.hpp"
#include "make.hpp"
#include "operators.hpp"
#include "page.hpp"
#include "selection.hpp"
#include "steering.hpp"
#include "times.hpp"

namespace onnxlens::exporter {
namespace {

using namespace drawing;

std::string default_title(const schema::Model& model) {
  std::string_view name = model.path();
  name.remove_prefix(name.rfind('/') + 1);
  return std::string{name.empty() ? model.graph().name : name.substr(0, name.rfind('.'))};
}

std::string subtitle_of(const analysis::Network& network) {
  const schema::Model& model = network.model();
  std::string text = counted(model.nodes().size(), "node");
  analysis::Work total;
  for (const analysis::VertexId id : network.graph().vertices()) {
    if (network.graph()[id].scope == analysis::main_scope) total += network.work(id);
  }
  if (total.parameters > 0) append(text, " · ", short_count(total.parameters), " parameters");
  if (const std::optional<std::int64_t> opset = model.opset_version("")) append(text, " · opset ", *opset);
  if (model.header().missing_bytes > 0) text += " · cut short";
  return text;
}

class DiagramMaker {
 public:
  DiagramMaker(Subject& subject, const Selection& selection, const DiagramOptions& options)
      : subject_(subject),
        network_(subject.network()),
        selection_(selection),
        options_(options),
        title_(shortened(options.title.value_or(default_title(network_.model())), 80)),
        subtitle_(title_.empty() ? "" : subtitle_of(network_)) {}

  Result<Diagram> make() {
    const bool steers_blocks = options_.depth || !options_.expand.empty() || !options_.collapse.empty();
    if (steers_blocks && options_.detail != Detail::overview)
      return Error{ErrorKind::usage,
                   "--depth, --expand and --collapse are for --detail overview; ops and raw have no blocks"};
    if (options_.detail != Detail::overview) return titled(draw_operators(network_, selection_));
    find_blocks();
    const bool is_steered = steers_blocks || !options_.reveal.empty();
    if (!is_steered && static_cast<std::size_t>(std::count(selection_.begin(), selection_.end(), true)) <= page.boxes) {
      Diagram diagram = titled(draw_operators(network_, selection_));
      // The layout decides whether operators or blocks are shown, so the hash stands for both.
      hash_ = diagram.hash = hash_of_blocks(diagram.hash, *blocks_, blocks_->root());
      const Result<Extent> extent = measure(diagram, options_.layout);
      if (!extent) return extent.error();
      if (fits(*extent, limit())) return diagram;
    }
    return overview();
  }

  Result<Outline> outline() {
    find_blocks();
    if (const Result<Diagram> drawn = overview(); !drawn) return drawn.error();
    return Outline{blocks_, std::move(open_), folding_, towers_, title_, hash_.value_or(0)};
  }

 private:
  /// How far the blocks, inputs and outputs are gathered up. Each step is for a model that does not fit with the last.
  struct Coarseness {
    std::size_t most_children;
    Folding folding;
  };
  static constexpr std::array<Coarseness, 4> steps{{{analysis::BlockOptions::usual_children, Folding::by_name},
                                                    {12, Folding::by_neighbours},
                                                    {8, Folding::all},
                                                    {4, Folding::all}}};

  /// A page, or more where a page would hide what was asked for: a part has many tensors at its border,
  /// and few boxes fit in a row.
  [[nodiscard]] Extent limit() const {
    const bool is_part = !options_.focus.empty() || !options_.around.empty() || !options_.from.empty() ||
                         !options_.to.empty() || !options_.expand.empty();
    const bool is_row = options_.layout.direction == Direction::right;
    return {page.length * (is_row || !options_.expand.empty() ? 2 : 1), page.breadth * (is_part ? 2 : 1), page.boxes};
  }

  Diagram titled(Diagram diagram) {
    diagram.title = title_;
    diagram.subtitle = subtitle_;
    if (options_.timing) add_times(diagram, network_.model(), *options_.timing);
    if (!hash_) hash_ = hash_of_draft(diagram, options_);
    diagram.hash = *hash_;
    return diagram;
  }

  Diagram draw(const BlockSet& open, Folding folding, Towers towers = Towers::side_by_side) {
    towers_ = towers;
    open_ = open;
    folding_ = folding;
    return titled(draw_blocks(*blocks_, selection_, open, folding, towers));
  }

  [[nodiscard]] std::shared_ptr<const Blocks> find_blocks_with(const analysis::BlockOptions& options) const {
    return std::make_shared<const Blocks>(network_, options);
  }

  void find_blocks() {
    const bool is_whole = std::ranges::all_of(selection_, std::identity{});
    blocks_ = is_whole ? subject_.blocks() : find_blocks_with({selection_});
  }

  Result<Diagram> overview() {
    const Result<Steering> steering = Steering::resolve(*blocks_, options_);
    if (!steering) return steering.error();
    for (const Coarseness& step : steps) {
      if (&step != steps.data() || !steering->distinctions().empty())
        blocks_ = find_blocks_with({selection_, steering->distinctions(), step.most_children});
      const BlockSet open = steering->forced_open(*blocks_);
      if (options_.depth || !options_.reveal.empty()) return draw(open, step.folding);
      const Result<bool> fitted = fill_page(*blocks_, open, steering->forced_shut(*blocks_), step.folding);
      if (!fitted) return fitted.error();
      // What the user has opened stays open, even past the page.
      if (*fitted || !options_.expand.empty()) break;
    }
    return std::move(best_);
  }

  [[nodiscard]] std::ptrdiff_t end_boxes() const {
    return std::ranges::count_if(best_.boxes, [](const Box& box) { return !box.tensors.empty(); });
  }

  /// Whether the inside of an attention or an MLP is shown, which matters less than how the stacks stand.
  [[nodiscard]] bool has_open_detail(const Choice& choice) const {
    using analysis::Idiom;
    return has_two_stacks(choice) && std::ranges::any_of(choice.wanted, [&](BlockId id) {
             const Idiom idiom = (*blocks_)[id].idiom;
             return idiom == Idiom::attention || idiom == Idiom::mlp || idiom == Idiom::gated_mlp;
           });
  }

  [[nodiscard]] bool has_two_stacks(const Choice& choice) const {
    return std::ranges::count_if(choice.all(),
                                 [&](BlockId id) { return (*blocks_)[id].kind == analysis::BlockKind::repeat; }) >= 2;
  }

  /// Shows less each time that the layout turns out larger than was guessed.
  Result<bool> fill_page(const Blocks& blocks, const BlockSet& forced, BlockSet shut, Folding folding) {
    ExtentGuesser guesser{blocks, options_.layout.direction};
    // Inputs, outputs, the title and the legend take the rest.
    const Extent most = limit();
    Extent room{most.length - 200, most.breadth - 100, most.boxes - 6};
    Choice choice = choose_open(blocks, guesser, room, forced, shut);
    Towers towers = Towers::side_by_side;
    BlockId too_wide = no<BlockId>;
    bool has_chosen_again = false;
    for (std::size_t turn = 1;; ++turn) {
      best_ = draw(choice.all(), folding, towers);
      const Result<Extent> real = measure(best_, options_.layout);
      if (!real) return real.error();
      if (fits(*real, most)) {
        if (!exists(too_wide) || std::exchange(has_chosen_again, true)) return true;
        // Less wanted blocks were closed before the one that was too wide, and may have room now.
        shut.insert(too_wide);
        choice = choose_open(blocks, guesser, room, forced, shut);
        continue;
      }
      if (real->breadth > most.breadth && towers == Towers::side_by_side && !has_open_detail(choice)) {
        towers = Towers::in_a_row;
      } else if (real->length <= most.length && folding != Folding::all &&
                 end_boxes() > (folding == Folding::by_name ? 10 : 20)) {
        folding = folding == Folding::by_name ? Folding::by_neighbours : Folding::all;
      } else if (choice.wanted.empty()) {
        return false;
      } else if (real->length > most.length && turn <= 3) {
        room.length = guesser.guess(choice.all()).length - (real->length - most.length) - 10;
        choice = choose_open(blocks, guesser, room, forced, shut);
      } else {
        const std::size_t kept = choice.wanted.size() - std::min(choice.wanted.size(), 1 + turn * turn / 8);
        too_wide = real->breadth > most.breadth ? choice.wanted[kept] : no<BlockId>;
        choice.wanted.resize(kept);
      }
    }
  }

  Subject& subject_;
  const Network& network_;
  const Selection& selection_;
  const DiagramOptions& options_;
  std::string title_;
  std::string subtitle_;
  std::optional<std::uint64_t> hash_;
  std::shared_ptr<const Blocks> blocks_;
  BlockSet open_;  // Of the last overview that was drawn.
  Folding folding_ = Folding::none;
  Towers towers_ = Towers::side_by_side;
  Diagram best_;
};

}  // namespace

Result<Outline> drawing::outline(Subject& subject, const Selection& selection, const DiagramOptions& options) {
  return DiagramMaker{subject, selection, options}.outline();
}

Result<Diagram> make_diagram(const schema::Model& model, const analysis::Shapes& shapes,
                             const DiagramOptions& options) {
  using Keep = analysis::DataGraph::Keep;
  const Network network{model, shapes, options.detail == Detail::raw ? Keep::everything : Keep::data};
  Subject subject{network};
  const Result<Selection> selection = select_vertices(subject, options);
  if (!selection) return selection.error();
  Result<Diagram> diagram = DiagramMaker{subject, *selection, options}.make();
  if (!diagram) return diagram;
  if (const Status marked = highlight(*diagram, subject, options.highlight); !marked) return marked.error();
  return diagram;
}

}  // namespace onnxlens::exporter
