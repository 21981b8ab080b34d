#include "layout.hpp"

#include <algorithm>
#include <onnxlens/schema/onnx_encoding.hpp>
#include <onnxlens/wire/checked.hpp>
#include <utility>

#include "tensor_fields.hpp"

namespace onnxlens::edit {
namespace {

/// Runtimes map large tensors, which needs them on a page of their own.
std::uint64_t alignment_for(std::uint64_t bytes) { return bytes >= (1 << 20) ? 4096 : bytes > light_bytes ? 64 : 16; }

}  // namespace

Layout::Layout(const PlanState& plan) : plan_(plan) {
  const schema::Model& model = plan.current();
  for (const TensorId id : model.tensors()) {
    const schema::Tensor tensor = model.tensor(id);
    if (tensor.storage == schema::Storage::sparse) continue;
    PayloadPtr payload;
    if (plan.is_changed()) {
      // A new attribute may have brought a heavy tensor into the skeleton.
      payload = is_heavy(tensor) ? plan.payload_of(model, id) : plan.payload_left_out(model, id);
    } else if (is_heavy(tensor)) {
      payload = stored_payload(model, id);
    }
    if (!payload) continue;
    Slot& slot = slots.emplace_back(Slot{.id = id, .payload = payload, .fate = Fate::inside});
    if (!payload->origin) continue;
    const schema::Tensor stored = payload->origin->tensor(payload->id);
    slot.was_external = stored.storage == schema::Storage::external;
    slot.location = stored.external.location;
    slot.fate = Fate::as_stored;
  }
}

bool Layout::has(Fate fate) const { return std::ranges::find(slots, fate, &Slot::fate) != slots.end(); }

Rope Layout::data_file() {
  Rope rope;
  for (Slot& slot : slots) {
    if (slot.fate != Fate::outside) continue;
    const std::uint64_t alignment = alignment_for(slot.payload->bytes());
    rope.add(std::string((alignment - rope.size() % alignment) % alignment, '\0'));
    slot.offset = rope.size();
    rope.add(slot.payload);
  }
  return rope;
}

Rope Layout::model_file(std::string_view data_location) const {
  std::vector<SpliceTarget> targets;
  for (std::size_t at = 0; at < slots.size(); ++at) {
    if (plan_.is_changed() || slots[at].fate != Fate::as_stored) targets.push_back({slots[at].id, at});
  }
  return splice(plan_.current(), plan_.header, targets,
                [&](std::size_t at, Rope& rope) { write_tensor(slots[at], data_location, rope); });
}

void Layout::write_tensor(const Slot& slot, std::string_view data_location, Rope& rope) const {
  const Payload& payload = *slot.payload;
  const std::string description = description_of(plan_.current(), slot.id);
  if (slot.fate == Fate::outside)
    return rope.add(description + external_fields(data_location, slot.offset, payload.size));
  if (slot.fate == Fate::inside) {
    rope.add(description + wire::Writer{}.header(proto::tensor::raw_data, payload.bytes()).encoded());
    return rope.add(slot.payload);
  }
  const schema::Model& origin = *payload.origin;
  const schema::onnx::Encoding encoding = *schema::onnx::Encoding::of(origin);
  if (description == description_of(origin, payload.id)) {
    for (const wire::ByteSpan part : encoding.tensor(payload.id)) rope.add(origin.file(), part);
    return;
  }
  rope.add(description);
  // A list that is not packed has a field for each element, so runs of fields are added at once.
  wire::ByteSpan run;
  encoding.for_each_tensor_field(payload.id, [&](const wire::Reader& reader, wire::ByteSpan field) {
    if (!is_storage_field(reader.tag())) return;
    if (run.data() + run.size() != field.data()) rope.add(origin.file(), std::exchange(run, field.first(0)));
    run = {run.data(), run.size() + field.size()};
  });
  rope.add(origin.file(), run);
}

std::uint64_t planned_bytes(const PlanState& plan) {
  const Layout layout{plan};
  std::uint64_t bytes = layout.model_file({}).size();
  for (const Slot& slot : layout.slots) {
    if (slot.was_external) bytes = wire::saturating_add(bytes, slot.payload->bytes());
  }
  return bytes;
}

}  // namespace onnxlens::edit
