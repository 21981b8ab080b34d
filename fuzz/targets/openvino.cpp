// The reader of OpenVINO IR, and all that has rules of its own for it.
#include <onnxlens/analysis/check.hpp>
#include <onnxlens/analysis/lint.hpp>
#include <onnxlens/export/conversion_report.hpp>
#include <onnxlens/export/cost_report.hpp>
#include <onnxlens/export/make_diagram.hpp>
#include <onnxlens/export/node_report.hpp>
#include <onnxlens/export/summary_report.hpp>
#include <onnxlens/schema/open.hpp>

#include "../support/target.hpp"
#include "../support/text_mutator.hpp"

namespace onnxlens::fuzz {
namespace {

using exporter::Output;

void describe(const schema::Model& model) {
  const analysis::Summary summary = analysis::summarise(model);
  const exporter::SummaryReport report{"m.xml", model, summary, false};
  require_json(written([&](Output& out) { report.write_json(out); }));
  require_printable(written([&](Output& out) { report.write_text(out); }));
  const std::vector<NodeId> nodes{model.nodes().begin(), model.nodes().end()};
  require_printable(written([&](Output& out) { exporter::NodeReport{model}.write_text(out, nodes); }));
  for (const ValueId value : model.wiring().values())
    require(!model.wiring().value(value).redefines, "each value has a name of its own");
}

void judge(const schema::Model& model) {
  const Result<analysis::Findings> findings = analysis::check(model, {.full = true});
  require(findings || findings.error().kind == ErrorKind::limit, "a check fails only at a limit");
  const Result<analysis::Shapes> shapes = analysis::infer_shapes(model);
  if (shapes) require(analysis::lint(model, *shapes).ok(), "lint gives advice");
}

void count_and_draw(const schema::Model& model) {
  const Result<analysis::CostReport> cost = analysis::report_cost(model, {}, analysis::CostGrouping::block);
  if (cost) require_json(written([&](Output& out) { write_cost_json(out, model, *cost); }));
  const Result<analysis::Shapes> shapes = analysis::infer_shapes(model, {.external_values = false});
  if (shapes) require(exporter::make_diagram(model, *shapes, {.detail = exporter::Detail::ops}).ok(), "it is drawn");
}

void compare(const schema::Model& model) {
  const Result<analysis::Conversion> conversion = analysis::compare_conversion(model, model);
  if (!conversion) return;
  const exporter::ConversionReport report{model, model, *conversion};
  require_json(written([&](Output& out) { report.write_json(out); }));
  require_printable(written([&](Output& out) { report.write_text(out); }));
}

}  // namespace

void run(std::string_view input) {
  const Result<schema::Model> model =
      schema::read(wire::Bytes::borrowing(wire::as_bytes(input)), {}, model_folder() + "/weights.xml");
  if (!model || model->header().format != schema::openvino_format) return;
  Random{input}.one_of({describe, judge, count_and_draw, compare})(*model);
}

}  // namespace onnxlens::fuzz
