// What reads weights: `diff` between a model and a changed copy, statistics, and values.
#include <onnxlens/export/diff_report.hpp>
#include <onnxlens/export/weight_report.hpp>
#include <onnxlens/schema/onnx_proto.hpp>
#include <utility>

#include "../support/grower.hpp"
#include "../support/target.hpp"
#include "../support/tree.hpp"
#include "../support/vocabulary.hpp"

namespace onnxlens::fuzz {
namespace {

using exporter::Output;

void change_one_field(Field& model, Random& random) {
  std::vector<Field>& fields = random.among(messages_in(model))->fields;
  if (fields.empty()) return;
  const auto field = fields.begin() + random.between(0, std::ssize(fields) - 1);
  if (random.percent(15)) {
    fields.erase(field);
  } else if (random.percent(15)) {
    std::swap(*field, random.among(fields));
  } else if (field->bytes.empty()) {
    field->number = any_integer(random);
  } else {
    random.among(field->bytes) ^= 1;
  }
}

std::string changed_copy(std::string_view input, Random& random) {
  Field model = parse(input, schema::onnx::proto::model::message);
  for (std::size_t count = random.one_of({1, 3, 12}); count > 0; --count) {
    random.percent(15) ? grow(model, random) : change_one_field(model, random);
  }
  return encode(model);
}

void read_weights(const schema::Model& model, Random& random) {
  const std::vector<TensorId> weights = schema::weight_ids(model);
  const analysis::StatisticsReport report = analysis::weight_statistics(model, weights, random.one_of({0, 4}), {1});
  require_json(written([&](Output& out) { exporter::write_statistics_json(out, model, report); }));
  require_printable(written([&](Output& out) {
    exporter::write_statistics_text(out, model, report);
    if (!weights.empty())
      static_cast<void>(exporter::write_values_text(out, model, {&random.among(weights), 1}, false));
  }));
}

}  // namespace

const MutationMix mutation_mix{.bytes = 2, .growth = 25};

void run(std::string_view input) {
  const std::optional<schema::Model> before = open_model(input);
  if (!before) return;
  Random random{input};
  const analysis::DiffOptions options{.scan = {.threads = 1}};
  if (random.percent(30)) return read_weights(*before, random);
  if (random.percent(15))
    return require(analysis::diff_models(*before, *before, options).same(), "a model equals itself");

  const std::string changed = changed_copy(input, random);
  const std::optional<schema::Model> after = open_model(changed);
  if (!after) return;
  const analysis::Diff diff = analysis::diff_models(*before, *after, options);
  const exporter::DiffReport report{*before, *after, diff};
  require_json(written([&](Output& out) { report.write_json(out); }));
  require_printable(written([&](Output& out) { report.write_text(out); }));
}

}  // namespace onnxlens::fuzz
