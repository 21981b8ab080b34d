// The readers of profiles, the join to a model, and `cost --profile`.
#include <cmath>
#include <onnxlens/edit/builder.hpp>
#include <onnxlens/export/cost_report.hpp>
#include <onnxlens/schema/open.hpp>

#include "../support/target.hpp"
#include "../support/text_mutator.hpp"

namespace onnxlens::fuzz {
namespace {

/// The model that the seeds are profiles of.
schema::Model profiled_model() {
  edit::GraphBuilder graph;
  graph.input("x", {1, 4}).initializer("w", edit::zero_tensor({4, 4})).output("y", {1, 4});
  graph.node({.op = "MatMul", .inputs = {"x", "w"}, .outputs = {"a"}, .name = "product"}).node("Relu", {"a"}, {"b"});
  graph.node({.op = "Add", .inputs = {"b", "x"}, .outputs = {"y"}, .name = "sum"});
  return *schema::read(wire::Bytes::owning(edit::ModelBuilder{graph}.encoded()));
}

}  // namespace

void run(std::string_view input) {
  static const schema::Model model = profiled_model();
  Result<schema::Profile> profile = schema::read_profile(input);
  if (!profile) return;
  for (const schema::ProfileRow& row : profile->rows) require(std::isfinite(row.ms) && row.ms >= 0, "a time is a time");

  using enum analysis::CostGrouping;
  const Result<analysis::CostReport> cost =
      analysis::report_cost(model, {}, Random{input}.one_of({op, node, block}), 3, *std::move(profile));
  if (!cost) return require(cost.error().kind == ErrorKind::usage, "a profile fails only as another model's");
  const analysis::Timing& timing = cost->times->timing;
  double sum = timing.inserted_ms + timing.unmatched_ms;
  for (const double ms : timing.own_ms) sum += ms;
  require(std::abs(sum - timing.total_ms) <= 1e-9 * timing.total_ms + 1e-300, "no time is dropped");
  require_json(written([&](exporter::Output& out) { write_cost_json(out, model, *cost); }));
  require_printable(written([&](exporter::Output& out) { write_cost_text(out, model, *cost); }));
}

}  // namespace onnxlens::fuzz
