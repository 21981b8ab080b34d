#include <algorithm>
#include <onnxlens/export/make_diagram.hpp>
#include <onnxlens/export/text.hpp>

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
  DiagramMaker(const Network& network, const Selection& selection, const DiagramOptions& options)
      : network_(network),
        selection_(selection),
        options_(options),
        title_(shortened(options.title.value_or(default_title(network.model())), 80)),
        subtitle_(title_.empty() ? "" : subtitle_of(network)) {}

  Result<Diagram> make() {
    if (options_.detail != Detail::overview) return titled(draw_operators(network_, selection_));
    const bool is_steered =
        options_.depth || !options_.expand.empty() || !options_.collapse.empty() || !options_.reveal.empty();
    if (!is_steered && static_cast<std::size_t>(std::count(selection_.begin(), selection_.end(), true)) <= page.boxes) {
      Diagram diagram = titled(draw_operators(network_, selection_));
      const Result<Extent> extent = measure(diagram, options_.layout);
      if (!extent) return extent.error();
      if (fits(*extent)) return diagram;
    }
    return overview();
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

  [[nodiscard]] Diagram titled(Diagram diagram) const {
    diagram.title = title_;
    diagram.subtitle = subtitle_;
    if (options_.timing) add_times(diagram, network_.model(), *options_.timing);
    return diagram;
  }

  Result<Diagram> overview() {
    std::optional<Blocks> blocks{std::in_place, network_, analysis::BlockOptions{selection_}};
    const Result<Steering> steering = Steering::resolve(*blocks, options_);
    if (!steering) return steering.error();
    for (const Coarseness& step : steps) {
      if (&step != steps.data() || !steering->distinctions().empty())
        blocks.emplace(network_, analysis::BlockOptions{selection_, steering->distinctions(), step.most_children});
      const BlockSet open = steering->forced_open(*blocks);
      if (options_.depth || !options_.reveal.empty())
        return titled(draw_blocks(*blocks, selection_, open, step.folding));
      const Result<bool> fitted = fill_page(*blocks, open, steering->forced_shut(*blocks), step.folding);
      if (!fitted) return fitted.error();
      // What the user has opened stays open, even past the page.
      if (*fitted || !options_.expand.empty()) break;
    }
    return std::move(best_);
  }

  [[nodiscard]] std::ptrdiff_t end_boxes() const {
    return std::ranges::count_if(best_.boxes, [](const Box& box) { return !box.tensors.empty(); });
  }

  /// Shows less each time that the layout turns out larger than was guessed.
  Result<bool> fill_page(const Blocks& blocks, const BlockSet& forced, const BlockSet& shut, Folding folding) {
    ExtentGuesser guesser{blocks, options_.layout.direction};
    // Inputs, outputs, the title and the legend take the rest.
    Extent room{page.length - 200, page.breadth - 100, page.boxes - 6};
    Choice choice = choose_open(blocks, guesser, room, forced, shut);
    Towers towers = Towers::side_by_side;
    for (std::size_t turn = 1;; ++turn) {
      best_ = titled(draw_blocks(blocks, selection_, choice.all(), folding, towers));
      const Result<Extent> real = measure(best_, options_.layout);
      if (!real) return real.error();
      if (fits(*real)) return true;
      if (real->breadth > page.breadth && towers == Towers::side_by_side) {
        towers = Towers::in_a_row;
      } else if (real->length <= page.length && folding != Folding::all && end_boxes() > 10) {
        folding = folding == Folding::by_name ? Folding::by_neighbours : Folding::all;
      } else if (choice.wanted.empty()) {
        return false;
      } else if (real->length > page.length && turn <= 3) {
        room.length = guesser.guess(choice.all()).length - (real->length - page.length) - 10;
        choice = choose_open(blocks, guesser, room, forced, shut);
      } else {
        choice.wanted.resize(choice.wanted.size() - std::min(choice.wanted.size(), 1 + turn * turn / 8));
      }
    }
  }

  const Network& network_;
  const Selection& selection_;
  const DiagramOptions& options_;
  std::string title_;
  std::string subtitle_;
  Diagram best_;
};

}  // namespace

Result<Diagram> make_diagram(const schema::Model& model, const analysis::Shapes& shapes,
                             const DiagramOptions& options) {
  using Keep = analysis::DataGraph::Keep;
  const Network network{model, shapes, options.detail == Detail::raw ? Keep::everything : Keep::data};
  const Result<Selection> selection = select_vertices(network, options);
  if (!selection) return selection.error();
  Result<Diagram> diagram = DiagramMaker{network, *selection, options}.make();
  if (!diagram) return diagram;
  if (const Status marked = highlight(*diagram, network, options.highlight); !marked) return marked.error();
  return diagram;
}

}  // namespace onnxlens::exporter
