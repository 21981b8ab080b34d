#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "plan_state.hpp"
#include "rope.hpp"

namespace onnxlens::edit {

/// What becomes of a tensor's elements.
enum class Fate : std::uint8_t {
  as_stored,  ///< The fields of its origin are copied: its data, or its pointer to another file.
  inside,     ///< Raw data in the model's file.
  outside,    ///< A range of the layout's data file.
};

/// A tensor whose elements may move.
struct Slot {
  TensorId id;  ///< In the plan's current model.
  PayloadPtr payload;
  bool was_external = false;
  std::string_view location{};  ///< Where, if so.
  Fate fate = Fate::as_stored;
  std::uint64_t offset = 0;  ///< In the data file.
};

/// The bytes of a planned model and of its data file, given a fate for each tensor.
class Layout {
 public:
  /// Stored tensors start as they are stored, and new ones inside.
  explicit Layout(const PlanState& plan);

  std::vector<Slot> slots;

  [[nodiscard]] bool has(Fate fate) const;
  /// Gives each tensor that goes outside its offset.
  Rope data_file();
  [[nodiscard]] Rope model_file(std::string_view data_location) const;

 private:
  void write_tensor(const Slot& slot, std::string_view data_location, Rope& rope) const;

  const PlanState& plan_;
};

/// The size of a planned model together with the data that it points to.
std::uint64_t planned_bytes(const PlanState& plan);

}  // namespace onnxlens::edit
