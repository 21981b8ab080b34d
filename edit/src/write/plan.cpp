#include <onnxlens/schema/onnx.hpp>
#include <onnxlens/schema/onnx_encoding.hpp>
#include <onnxlens/wire/page_window.hpp>
#include <utility>

#include "plan_state.hpp"
#include "rope.hpp"
#include "tensor_fields.hpp"

namespace onnxlens::edit {

Status check_editable(const schema::Model& model) {
  if (!schema::onnx::Encoding::of(model))
    return Error{ErrorKind::usage,
                 "is not ONNX, and onnxlens writes ONNX only; change the model that it was converted from"};
  if (model.header().missing_bytes > 0) return Error{ErrorKind::truncated, "is cut short, so it cannot be changed"};
  return done;
}

Result<Plan> Plan::of(const schema::Model& source) {
  if (const Status editable = check_editable(source); !editable) return editable.error();
  return Plan{std::make_unique<PlanState>(source)};
}

Plan::Plan(std::unique_ptr<PlanState> state) : state_(std::move(state)) {}
Plan::Plan(Plan&& other) noexcept = default;
Plan& Plan::operator=(Plan&& other) noexcept = default;
Plan::~Plan() = default;

Result<schema::Model> Plan::skeleton() { return state_->skeleton(); }
const std::vector<std::string>& Plan::notes() const { return state_->notes; }

bool is_heavy(const schema::Tensor& tensor) {
  if (tensor.storage == schema::Storage::external) return true;
  if (tensor.storage == schema::Storage::sparse || tensor.type == schema::ElementType::string) return false;
  // In a list of numbers, a byte of data can take a whole varint and a tag.
  if (tensor.stored_bytes > (wire::max_varint_size + 1) * light_bytes) return true;
  return tensor.stored_bytes > 0 && tensor.bytes().value_or(tensor.stored_bytes) > light_bytes;
}

Result<schema::Model> PlanState::first_skeleton() {
  if (first_skeleton_) return *first_skeleton_;
  Result<schema::Model> made = make_skeleton(source());
  if (made) first_skeleton_ = *made;
  return made;
}

Result<schema::Model> PlanState::adopt(const schema::Model& other) {
  if (const Status editable = check_editable(other); !editable) return editable.error();
  sources_.push_back(other);
  return make_skeleton(other);
}

Result<schema::Model> PlanState::make_skeleton(const schema::Model& model) {
  std::vector<SpliceTarget> targets;
  for (const TensorId id : model.tensors()) {
    const schema::Tensor tensor = model.tensor(id);
    // A number that the file itself holds must not be taken for one of this plan.
    if (is_heavy(tensor) || (tensor.storage != schema::Storage::sparse && payload_number(model, id)))
      targets.push_back({id, to_index(id)});
  }
  const auto write_stand_in = [&](std::size_t number, Rope& rope) {
    const auto id = to_id<TensorId>(number);
    rope.add(stand_in(stored_payload(model, id), description_of(model, id)));
  };
  std::string encoded = splice(model, {}, targets, write_stand_in).text();
  if (model.file().size() > wire::PageWindow::reach) model.file().done_with(model.file().span());
  return read(std::move(encoded));
}

/// A small tensor in another file is copied in, since shapes may depend on its elements.
std::string PlanState::stand_in(const PayloadPtr& payload, std::string description) {
  wire::Writer fields;
  const Result<wire::Bytes> elements = payload->is_light() ? payload->load() : Error{};
  if (elements) {
    fields.text(proto::tensor::raw_data, elements->text());
  } else {
    fields.raw(external_fields("left-out", 0, payload->size));
  }
  if (!elements || payload->origin) {
    fields.integer(payload_tag, std::ssize(payloads_));
    payloads_.push_back(payload);
  }
  return description += fields.encoded();
}

Result<schema::Model> PlanState::read(std::string encoded) const {
  schema::OpenOptions options{.limits = source().limits(), .external_data = false};
  ++options.limits.max_nesting;  // A stand-in holds messages where raw data holds none.
  return schema::onnx::read(wire::Bytes::owning(std::move(encoded)), options);
}

Status PlanState::update(std::string encoded) {
  const Result<schema::Model> before = skeleton();
  if (before && before->file().text() == encoded) return done;
  Result<schema::Model> after = read(std::move(encoded));
  if (!after) return after.error();
  changed_ = *std::move(after);
  return done;
}

void PlanState::restore(const schema::Model& earlier) {
  changed_ = earlier;
  if (&earlier.source() == &source().source()) changed_.reset();
}

PayloadPtr PlanState::payload_left_out(const schema::Model& skeleton, TensorId id) const {
  const std::optional<std::uint64_t> number = payload_number(skeleton, id);
  return number && *number < payloads_.size() ? payloads_[*number] : nullptr;
}

PayloadPtr PlanState::payload_of(const schema::Model& skeleton, TensorId id) const {
  const schema::Tensor tensor = skeleton.tensor(id);
  if (tensor.storage == schema::Storage::sparse) return nullptr;
  if (PayloadPtr left_out = payload_left_out(skeleton, id)) return left_out;
  const Result<wire::Bytes> elements = skeleton.data(id);
  // A copy, so that a recipe does not keep a whole skeleton alive.
  return elements ? held_payload(tensor.type, tensor.dims, wire::Bytes::owning(std::string{elements->text()}))
                  : nullptr;
}

std::string PlanState::encode(const PayloadPtr& payload, std::string_view description) {
  wire::Writer fields;
  for (const std::int64_t size : payload->dims) fields.integer(proto::tensor::dims, size);
  fields.integer(proto::tensor::data_type, static_cast<std::int64_t>(payload->type));
  for (wire::Reader reader{wire::as_bytes(description)}; reader.next();) {
    const wire::Tag tag = reader.tag();
    const bool is_shape = tag == proto::tensor::dims || tag == wire::packed(proto::tensor::dims);
    if (!is_shape && tag != proto::tensor::data_type && tag != payload_tag && !is_storage_field(tag))
      fields.raw(wire::as_text(reader.field()));
  }
  if (!payload->origin) return stand_in(payload, fields.take());
  // Its origin may describe it with another shape, so only its elements count.
  return stand_in(computed_payload(payload->type, payload->dims, 1, [payload] { return payload->load(); }),
                  fields.take());
}

}  // namespace onnxlens::edit
