#include <algorithm>
#include <array>
#include <onnxlens/analysis/summary.hpp>
#include <onnxlens/schema/required_inputs.hpp>
#include <onnxlens/schema/weights.hpp>
#include <onnxlens/wire/checked.hpp>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/id_table.hpp>
#include <onnxlens/wire/parse.hpp>

#include "image_layout.hpp"

namespace onnxlens::analysis {
namespace {

std::vector<Port> declared_ports(const schema::Model& model, std::span<const DeclarationId> ids) {
  std::vector<Port> ports;
  ports.reserve(ids.size());
  for (const DeclarationId id : ids) {
    ports.push_back({model.declaration(id), ImageLayout::unknown, model.source().other_names(id)});
    schema::Declaration& declared = ports.back().declared;
    if (is_known(declared.exchanged_as) && declared.exchanged_as != declared.type.element)
      ports.back().inner_type = std::exchange(declared.type.element, declared.exchanged_as);
  }
  return ports;
}

std::vector<Port> ports_with_layouts(const schema::Model& model, std::span<const DeclarationId> inputs) {
  std::vector<Port> ports = declared_ports(model, inputs);
  find_image_layouts(model, ports);
  return ports;
}

std::vector<OperatorCount> commonest_operators(const schema::Model& model) {
  IdVector<OperatorId, OperatorCount> counts;
  for (const OperatorId id : model.operators()) counts.push_back({model.op(id).full_name()});
  for (const NodeId id : model.nodes()) ++counts[model.operator_id(id)].nodes;
  // Two operators can share a full name, as a dot may stand in the domain or in the name.
  std::ranges::sort(counts, {}, &OperatorCount::name);
  std::vector<OperatorCount> merged;
  for (OperatorCount& count : counts) {
    if (merged.empty() || merged.back().name != count.name) merged.push_back({std::move(count.name)});
    merged.back().nodes += count.nodes;
  }
  std::ranges::stable_sort(merged, std::greater{}, &OperatorCount::nodes);
  return merged;
}

void add_to_total(WeightTotal& total, const WeightTotal& more) {
  total.tensors += more.tensors;
  total.parameters = wire::saturating_add(total.parameters, more.parameters);
  total.bytes = wire::saturating_add(total.bytes, more.bytes);
}

/// Adds up the stored tensors in one pass.
class TensorTally {
 public:
  explicit TensorTally(Summary& summary) : summary_(summary) {}

  void add_weight(const schema::Weight& weight) {
    const schema::ElementType type = is_known(weight.tensor.type) ? weight.tensor.type : schema::ElementType::undefined;
    auto total = std::ranges::find(summary_.types, type, &TypeTotal::type);
    if (total == summary_.types.end()) total = summary_.types.insert(total, {type});
    add_to_total(total->weights, {1, weight.holds_parameters() ? weight.elements : 0, weight.bytes});
  }

  void add_external(const schema::Weight& stored) {
    const schema::ExternalRange& range = stored.tensor.external;
    std::vector<ExternalFileUse>& files = summary_.external_files;
    std::uint32_t& id = locations_.claim(wire::hash_text(seed_, range.location),
                                         [&](std::uint32_t known) { return files[known].location == range.location; });
    if (id == wire::IdTable::absent) {
      id = static_cast<std::uint32_t>(files.size());
      files.push_back({range.location});
    }
    const std::uint64_t length = range.length.value_or(stored.bytes);
    ++files[id].tensors;
    files[id].bytes = wire::saturating_add(files[id].bytes, length);
    files[id].end = std::max(files[id].end, wire::saturating_add(range.offset, length));
  }

 private:
  Summary& summary_;
  wire::IdTable locations_;
  std::uint64_t seed_ = wire::table_seed();
};

FileState state_after(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::io: return FileState::missing;
    case ErrorKind::truncated: return FileState::too_short;
    case ErrorKind::usage: return FileState::not_checked;
    default: return FileState::refused;
  }
}

void look_for_files(const schema::Model& model, std::span<ExternalFileUse> files) {
  constexpr std::size_t most_looks = 20'000;  // Each takes a dozen system calls.
  for (ExternalFileUse& file : files.first(std::min(files.size(), most_looks))) {
    file.bytes = std::min(file.bytes, file.end);  // Tensors may share their bytes.
    const Result<std::uint64_t> found = model.external_files().length({file.location, 0, file.end});
    file.state = found ? FileState::present : state_after(found.error().kind);
    if (!found) file.problem = found.error().message();
  }
}

}  // namespace

std::string_view to_string(ImageLayout layout) {
  static constexpr std::array<std::string_view, 3> names{"", "NCHW", "NHWC"};
  return names[static_cast<std::size_t>(layout)];
}

std::string Port::layout_text() const {
  if (declared.layout.empty()) return std::string{to_string(layout)};
  std::string letters;
  bool has_words = false;
  std::string_view axes = declared.layout;
  if (axes.starts_with('[') && axes.ends_with(']')) axes = axes.substr(1, axes.size() - 2);
  wire::for_each_item(axes, ',', [&](std::string_view axis) {
    has_words |= axis.size() != 1 && axis != "...";
    letters += axis;
  });
  return has_words ? std::string{declared.layout} : letters;
}

std::string_view to_string(FileState state) {
  static constexpr std::array<std::string_view, 5> names{"present", "missing", "too short", "refused", "not checked"};
  return names[static_cast<std::size_t>(state)];
}

std::vector<Port> input_ports(const schema::Model& model) { return ports_with_layouts(model, model.required_inputs()); }

Summary summarise(const schema::Model& model) {
  Summary summary;
  TensorTally tally{summary};
  schema::RequiredInputs inputs{model};
  for (const TensorId id : model.tensors()) {
    const schema::Weight stored = describe_weight(model, id);
    if (is_weight(model, id)) tally.add_weight(stored);
    if (stored.tensor.storage == schema::Storage::external) tally.add_external(stored);
    const schema::TensorEntry& place = model.place(id);
    if (place.graph == main_graph && place.role == schema::TensorRole::initializer)
      inputs.see_initializer(stored.tensor.name);
  }
  summary.inputs = ports_with_layouts(model, inputs.remaining());
  summary.outputs = declared_ports(model, model.graph().outputs);
  summary.operators = commonest_operators(model);
  for (const TypeTotal& total : summary.types) add_to_total(summary.weights, total.weights);
  std::ranges::stable_sort(summary.types, std::greater{}, [](const TypeTotal& total) { return total.weights.bytes; });
  look_for_files(model, summary.external_files);
  return summary;
}

}  // namespace onnxlens::analysis
