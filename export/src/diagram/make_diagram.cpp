#include <algorithm>
#include <onnxlens/export/make_diagram.hpp>
#include <onnxlens/export/text.hpp>
#include <utility>

#include "hash.hpp"
#include "make.hpp"
#include "operators.hpp"
#include "selection.hpp"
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
    if (options_.detail != Detail::overview) return operators();
    const std::shared_ptr<const Blocks> blocks = find_blocks();
    const bool is_small =
        static_cast<std::size_t>(std::count(selection_.begin(), selection_.end(), true)) <= page.boxes;
    if (steers_blocks || !options_.reveal.empty() || !is_small) return diagram_of_blocks(blocks);

    // The layout decides whether operators or blocks are shown, so the hash stands for both.
    Result<Diagram> diagram = operators();
    const std::uint64_t hash = hash_of_blocks(diagram->hash, *blocks, blocks->root());
    const Result<Extent> extent = measure(*diagram, options_.layout);
    if (!extent) return extent.error();
    if (!fits(*extent, room_for(options_))) diagram = diagram_of_blocks(blocks);
    if (diagram) diagram->hash = hash;
    return diagram;
  }

  Result<Outline> outline() {
    Result<Overview> made = overview(find_blocks());
    if (!made) return made.error();
    return Outline{std::move(made->plan), title_, made->diagram.hash};
  }

 private:
  struct Overview {
    Plan plan;
    Diagram diagram;
  };

  [[nodiscard]] Diagram titled(Diagram diagram) const {
    diagram.title = title_;
    diagram.subtitle = subtitle_;
    if (options_.timing) add_times(diagram, network_.model(), *options_.timing);
    return diagram;
  }

  [[nodiscard]] Diagram operators() const {
    Diagram diagram = titled(draw_operators(network_, selection_));
    diagram.hash = hash_of_draft(diagram, options_);
    return diagram;
  }

  std::shared_ptr<const Blocks> find_blocks() {
    if (std::ranges::all_of(selection_, std::identity{})) return subject_.blocks();
    return std::make_shared<const Blocks>(network_, analysis::BlockOptions{selection_});
  }

  Result<Overview> overview(const std::shared_ptr<const Blocks>& blocks) {
    Result<Steering> steering = Steering::resolve(*blocks, options_);
    if (!steering) return steering.error();
    const auto draw = [&](const Plan& plan) {
      return titled(draw_blocks(*plan.blocks, selection_, plan.open, plan.folding, plan.towers));
    };
    PageFitter fitter{blocks, selection_, options_, *std::move(steering), draw};
    const std::uint64_t hash = hash_of_draft(fitter.draft(), options_);
    if (const Status fitted = fitter.fit(); !fitted) return fitted.error();
    fitter.draft().hash = hash;
    return Overview{fitter.plan(), std::move(fitter.draft())};
  }

  Result<Diagram> diagram_of_blocks(const std::shared_ptr<const Blocks>& blocks) {
    Result<Overview> made = overview(blocks);
    if (!made) return made.error();
    return std::move(made->diagram);
  }

  Subject& subject_;
  const Network& network_;
  const Selection& selection_;
  const DiagramOptions& options_;
  std::string title_;
  std::string subtitle_;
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
