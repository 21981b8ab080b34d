// Shape inference and `cost`, with dimensions left free and bound.
#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/export/cost_report.hpp>
#include <onnxlens/export/shape_report.hpp>

#include "../support/target.hpp"
#include "../support/vocabulary.hpp"

namespace onnxlens::fuzz {
namespace {

using exporter::Output;

/// Some of the free dimensions get sizes, by name or as the whole shape of an input.
analysis::ShapeOptions bind(const schema::Model& model, const analysis::Shapes& shapes, Random& random) {
  analysis::ShapeOptions options{.fresh = random.percent(50), .trust_defaults = random.percent(80)};
  for (const analysis::Symbol* symbol : shapes.symbols()) {
    if (!random.percent(60)) continue;
    const auto parsed = analysis::parse_dim_bindings(concat(symbol->name, '=', any_integer(random)));
    if (parsed) options.dims.insert(options.dims.end(), parsed->begin(), parsed->end());
  }
  if (!model.graph().inputs.empty() && random.percent(30)) {
    const std::string_view input = model.declaration_name(random.among(model.graph().inputs));
    const auto parsed =
        analysis::parse_shape_binding(concat(input, '=', any_integer(random), random.one_of({"x2", ",2,2", "x4x8x8"})));
    if (parsed) options.shapes.push_back(*parsed);
  }
  return options;
}

bool is_refusal(const Error& error) { return error.kind == ErrorKind::limit || error.kind == ErrorKind::usage; }

}  // namespace

const MutationMix mutation_mix{.bytes = 1, .growth = 55};

void run(std::string_view input) {
  const std::optional<schema::Model> model = open_model(input);
  if (!model) return;
  const Result<analysis::Shapes> shapes = analysis::infer_shapes(*model);
  if (!shapes) return require(shapes.error().kind == ErrorKind::limit, "inference fails only at a limit");
  const exporter::ShapeReport report{*model, *shapes};
  const std::vector<ValueId> tensors = report.tensors({.only_dynamic = input.size() % 8 == 0});
  if (input.size() % 3 == 0) {
    require_printable(written([&](Output& out) { report.write_text(out, tensors); }));
    require(report.notes().size() >= std::min<std::size_t>(shapes->contradictions().size(), 1),
            "a contradiction is reported");
  } else {
    require_json(written([&](Output& out) { report.write_json(out, tensors); }));
  }

  Random random = choices_for(*model);
  const analysis::ShapeOptions options = random.percent(50) ? bind(*model, *shapes, random) : analysis::ShapeOptions{};
  using enum analysis::CostGrouping;
  const Result<analysis::CostReport> cost =
      analysis::report_cost(*model, options, random.one_of({op, op, node, block}));
  if (!cost) return require(is_refusal(cost.error()), "cost fails only at a limit or for a wrong binding");
  if (random.percent(50)) return require_json(written([&](Output& out) { write_cost_json(out, *model, *cost); }));
  require_printable(written([&](Output& out) { write_cost_text(out, *model, *cost); }));
}

}  // namespace onnxlens::fuzz
