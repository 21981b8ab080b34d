// Edits, cuts, merges or simplifies a model, writes it and reads it back.
#include <algorithm>
#include <cstdio>
#include <onnxlens/analysis/check.hpp>
#include <onnxlens/edit/extract.hpp>
#include <onnxlens/edit/merge.hpp>
#include <onnxlens/edit/simplify.hpp>
#include <onnxlens/schema/onnx.hpp>

#include "../support/target.hpp"

namespace onnxlens::fuzz {
namespace {

using schema::Model;

std::string any_tensor(const Model& model, Random& random) {
  const IdRange<ValueId> values = model.wiring().values();
  return values.empty() || random.percent(3) ? "new" : std::string{model.wiring().value(random.among(values)).name};
}

std::string any_node(const Model& model, Random& random) {
  return concat(random.below(model.graph().nodes.size() + 1));
}

void add_any_change(const Model& model, Random& random, edit::Changes& changes) {
  const std::string name = any_tensor(model, random);
  switch (random.below(16)) {
    case 0: return changes.metadata.push_back({name, "value"});
    case 1: return changes.rename_tensors.push_back({name, random.percent(70) ? "renamed" : any_tensor(model, random)});
    case 2: return changes.rename_nodes.push_back({any_node(model, random), name});
    case 3: return changes.add_outputs.push_back(name);
    case 4: return changes.add_inputs.push_back(name);
    case 5: return changes.drop_outputs.push_back(name);
    case 6: return changes.drop_inputs.push_back(name);
    case 7: return changes.types.push_back({name, "float32[n,2]"});
    case 8: return changes.dynamic_axes.push_back({"", random.between(-1, 2), "n"});
    case 9: return changes.shapes.push_back({name, {2, 3}});
    case 10: return changes.scales.push_back({name, 3});
    case 11:
      return changes.attributes.push_back({any_node(model, random), random.one_of({"axis", "perm", "alpha"}), "1"});
    case 12: {
      const std::int64_t count = random.one_of({0, 2, 300});
      const wire::Bytes zeros = wire::Bytes::owning(std::string(4 * static_cast<std::size_t>(count), '\0'));
      return changes.weights.push_back({name, {schema::ElementType::float32, {count}, zeros}});
    }
    default:
      for (bool* const flag : {&changes.store_shapes, &changes.unique_node_names, &changes.sort_nodes,
                               &changes.strip_traces, &changes.freeze_weights})
        *flag = random.percent(30);
  }
}

Status edit_somehow(edit::Plan& plan, const Model& model, Random& random) {
  if (random.percent(15))
    return extract(plan, {.from = {any_tensor(model, random)}, .to = {any_tensor(model, random)}});
  if (random.percent(15)) return extract(plan, {.nodes = {any_node(model, random), any_node(model, random)}});
  if (random.percent(20)) {
    edit::MergeOptions options{.by_name = random.percent(30), .keep_outputs = random.percent(30)};
    if (random.percent(50)) options.connections.push_back({any_tensor(model, random), any_tensor(model, random)});
    return merge(plan, model, options);
  }
  edit::Changes changes;
  for (std::size_t count = 1 + random.below(3); count > 0; --count) add_any_change(model, random, changes);
  return edit::apply(plan, changes);
}

bool is_valid(const Model& model) {
  const Result<analysis::Findings> findings = analysis::check(model);
  return findings && findings->ok();
}

std::string interface_of(const Model& model) {
  const auto describe = [&](DeclarationId id) {
    return concat(model.declaration_name(id), ':', to_string(model.declaration(id).type));
  };
  return concat(join(model.required_inputs(), " ", describe), " -> ", join(model.graph().outputs, " ", describe));
}

/// A real file costs more than all the rest, so most results stay in memory. Nothing if saving is refused.
std::optional<Model> written_and_read(const edit::Plan& plan, const Model& source, Random& random) {
  const schema::OpenOptions options{.limits = {.max_nesting = source.limits().max_nesting + 1},
                                    .data_dir = model_folder()};
  std::optional<Result<Model>> result;
  if (random.percent(97)) {
    const Result<wire::Bytes> bytes = to_bytes(plan);
    if (bytes) result = schema::onnx::read(*bytes, options);
  } else {
    const std::string path = model_folder() + "/edited.onnx";
    const Result<edit::Saved> saved =
        save(plan, path, {random.one_of({edit::WeightPlace::keep, edit::WeightPlace::external})});
    if (!saved) return std::nullopt;
    const Result<Model> on_disk = schema::onnx::open(path, options);
    require(on_disk.ok(), "what is written can be read");
    const Result<wire::Bytes> whole = to_bytes(*edit::Plan::of(*on_disk));
    if (whole) result = schema::onnx::read(*whole, options);
    for (const std::string& file : saved->data_files) std::remove(file.c_str());
  }
  if (!result) return std::nullopt;
  require(result->ok(), "what is written can be read");
  return **result;
}

}  // namespace

const MutationMix mutation_mix{.bytes = 3, .growth = 45};

void run(std::string_view input) {
  const std::optional<Model> model = open_model(input);
  if (!model) return;
  Result<edit::Plan> plan = edit::Plan::of(*model);
  if (!plan) return;
  const auto is_external = [&](TensorId id) { return model->tensor(id).storage == schema::Storage::external; };
  if (const Result<wire::Bytes> same = to_bytes(*plan); same && std::ranges::none_of(model->tensors(), is_external))
    require_same(same->text(), input, "an empty edit gives the same bytes");

  Random random = choices_for(*model);
  const bool simplifies = random.percent(60);
  if (simplifies) {
    const Result<edit::Simplified> result = simplify(*plan);
    // It checks its own result, and that must never be what stops it.
    if (!result) return require(!result.error().cause.starts_with("refused"), result.error().cause);
    require(result->bytes.after <= result->bytes.before, "a simplified model is no larger");
  } else if (!edit_somehow(*plan, *model, random)) {
    return;
  }
  const std::optional<Model> result = written_and_read(*plan, *model, random);
  if (!result) return;
  require(result->file().text().find(secret) == std::string_view::npos ||
              input.find(secret.substr(0, 2)) != std::string_view::npos,
          "no hidden file, and none outside the folder, is copied");
  require(is_valid(*result) || !is_valid(*model), "a valid model stays valid");
  if (simplifies) require_same(interface_of(*model), interface_of(*result), "simplify keeps the inputs and outputs");
}

}  // namespace onnxlens::fuzz
