#pragma once

#include <memory>
#include <onnxlens/analysis/blocks.hpp>

namespace onnxlens::exporter::drawing {

/// The network that is drawn, with the blocks of all of it. Those are found on first use, and serve both
/// the patterns of the options and an overview of the whole.
class Subject {
 public:
  explicit Subject(const analysis::Network& network) : network_(network) {}

  [[nodiscard]] const analysis::Network& network() const { return network_; }
  const std::shared_ptr<const analysis::Blocks>& blocks() {
    if (!blocks_) blocks_ = std::make_shared<const analysis::Blocks>(network_);
    return blocks_;
  }

 private:
  const analysis::Network& network_;
  std::shared_ptr<const analysis::Blocks> blocks_;
};

}  // namespace onnxlens::exporter::drawing
