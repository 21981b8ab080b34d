#pragma once

#include <functional>
#include <memory>
#include <onnxlens/export/make_diagram.hpp>
#include <optional>

#include "choice.hpp"
#include "steering.hpp"

namespace onnxlens::exporter::drawing {

/// The choices that an overview is drawn from.
struct Plan {
  std::shared_ptr<const Blocks> blocks;
  BlockSet open{};
  Folding folding = Folding::by_name;
  Towers towers = Towers::side_by_side;
};

/// A page, or more where a page would hide what was asked for: a part has many tensors at its border,
/// and few boxes fit in a row.
Extent room_for(const DiagramOptions& options);

/// Draws an overview again, showing less each time, until its layout fits.
class PageFitter {
 public:
  using Draw = std::function<Diagram(const Plan&)>;

  /// Makes the first draft, which does not depend on any layout. `blocks` are those that `steering` was resolved in.
  PageFitter(std::shared_ptr<const Blocks> blocks, const Selection& selection, const DiagramOptions& options,
             Steering steering, Draw draw);

  Status fit();

  [[nodiscard]] const Plan& plan() const { return plan_; }
  Diagram& draft() { return draft_; }

 private:
  void start(std::size_t step);
  void choose();
  void redraw();
  /// False if it does not fit although all blocks are closed that may be.
  Result<bool> show_less();
  [[nodiscard]] bool has_open_detail() const;
  [[nodiscard]] bool has_many_ends() const;

  const Selection& selection_;
  const DiagramOptions& options_;
  Steering steering_;
  Draw draw_;
  bool is_fixed_;  ///< The options say exactly what is open.
  Plan plan_;
  Diagram draft_;
  std::optional<ExtentGuesser> guesser_;
  Extent room_;  ///< For the blocks alone.
  BlockSet forced_;
  BlockSet shut_;
  Choice choice_;
};

}  // namespace onnxlens::exporter::drawing
