#pragma once

#include <mutex>

#include "tables.hpp"

namespace onnxlens::schema::openvino {

/// The types of output ports. Some depend on what leads to the port; that is traced on first use.
class PortTypes {
 public:
  explicit PortTypes(const Tables& tables) : tables_(tables) {}

  [[nodiscard]] Type operator[](PortId id) const;
  /// The Parameters whose shape is not the one that their readers' ports were written for, as after an edit by hand.
  [[nodiscard]] const std::vector<LayerId>& edited_parameters() const { return edits().parameters; }

 private:
  struct Edits {
    std::vector<LayerId> parameters;
    IdVector<LayerId, bool> is_outdated;  ///< Empty if no Parameter was edited.
  };

  struct Trace {
    /// A port without dimensions is a scalar, or has an unknown rank.
    bool lacks_rank = false;
    /// Version 10 has no dynamic dimensions. It gives a number of selected boxes as the most there can be.
    std::int64_t most_selected = -1;
  };

  [[nodiscard]] const Edits& edits() const;
  [[nodiscard]] const Trace& trace(PortId id) const;
  [[nodiscard]] bool loses_rank(const Layer& layer) const;
  [[nodiscard]] std::int64_t most_selected(const Layer& layer) const;

  const Tables& tables_;
  mutable std::once_flag edits_found_;
  mutable Edits edits_;
  mutable std::once_flag traced_;
  mutable IdVector<PortId, Trace> traces_;
};

/// The type in which OpenVINO takes an input, or gives an output, of a model of version 10.
ElementType legacy_type(ElementType stored, LayerKind end);

}  // namespace onnxlens::schema::openvino
