// The analyses of one model. Each gives what the command prints.
#include <onnxlens/analysis/check.hpp>
#include <onnxlens/analysis/lint.hpp>
#include <onnxlens/analysis/weight_values.hpp>
#include <onnxlens/export/cost_report.hpp>
#include <onnxlens/export/finding_report.hpp>
#include <onnxlens/export/shape_report.hpp>
#include <onnxlens/export/summary_report.hpp>
#include <onnxlens/export/weight_report.hpp>
#include <onnxlens/wire/choice.hpp>

#include "keywords.hpp"

namespace onnxlens::python {
namespace {

nb::tuple report_info(const Handle& self) {
  return printed([&](Printed& forms) {
    const analysis::Summary summary = analysis::summarise(self.model());
    forms.write(exporter::SummaryReport{self.name(), self.model(), summary});
  });
}

nb::str report_shapes(const Handle& self, const nb::kwargs& given) {
  Keywords keywords{given};
  analysis::ShapeOptions options = keywords.bindings();
  keywords.read("fresh", options.fresh);
  keywords.finish();
  return text_of(without_gil([&] {
    const analysis::Shapes shapes = value_of(infer_shapes(self.model(), options), self.name());
    const exporter::ShapeReport report{self.model(), shapes};
    exporter::Output json;
    report.write_json(json, report.tensors());
    return json.take();
  }));
}

nb::tuple report_costs(const Handle& self, const nb::kwargs& given) {
  Keywords keywords{given};
  std::string by;
  std::uint32_t depth = 0;
  keywords.read("by", by);
  keywords.read("depth", depth);
  const analysis::ShapeOptions options = keywords.bindings();
  const std::optional<schema::Profile> profile = keywords.profile();
  keywords.finish();
  const analysis::CostGrouping grouping = value_of(exporter::cost_grouping_named(by));
  return printed([&](Printed& forms) {
    const analysis::CostReport report =
        value_of(report_cost(self.model(), options, grouping, depth, profile), self.name());
    exporter::write_cost_json(forms.json, self.model(), report);
    exporter::write_cost_text(forms.text, self.model(), report);
  });
}

nb::tuple report_check(const Handle& self, const nb::kwargs& given) {
  Keywords keywords{given};
  analysis::CheckOptions options;
  keywords.read("full", options.full);
  keywords.read("max_findings", options.max_per_code);
  keywords.finish();
  return printed([&](Printed& forms) {
    const analysis::Findings findings = value_of(check(self.model(), options), self.name());
    forms.write(exporter::FindingReport{
        .file = self.name(), .model = self.model(), .findings = findings, .gives_verdict = true});
  });
}

nb::tuple report_lint(const Handle& self, const nb::kwargs& given) {
  using analysis::Severity;
  Keywords keywords{given};
  analysis::LintOptions options;
  std::vector<std::string> targets;
  std::string fail_on;
  keywords.read("target", targets);
  keywords.read("ignore", options.ignore);
  keywords.read("fail_on", fail_on);
  keywords.read("max_findings", options.max_per_code);
  analysis::ShapeOptions bindings = keywords.bindings();
  bindings.external_values = false;
  keywords.finish();
  const Severity level = value_of(choose<Severity>(
      "fail_on", fail_on, {{"error", Severity::error}, {"warning", Severity::warning}, {"note", Severity::note}}));
  return printed([&](Printed& forms) {
    for (const std::string& name : targets) options.targets.push_back(value_of(analysis::load_target(name), name));
    const analysis::Shapes shapes = value_of(infer_shapes(self.model(), bindings), self.name());
    const analysis::Findings findings = value_of(lint(self.model(), shapes, options), self.name());
    forms.write(exporter::FindingReport{self.name(), self.model(), findings, level});
  });
}

nb::tuple report_statistics(const Handle& self, const nb::kwargs& given) {
  Keywords keywords{given};
  std::vector<std::string> names;
  std::uint32_t bins = 0;
  keywords.read("name", names);
  keywords.read("bins", bins);
  keywords.finish();
  if (bins > analysis::most_bins)
    throw Failure{{ErrorKind::usage, concat("a histogram has at most ", analysis::most_bins, " bins")}, ""};
  return printed([&](Printed& forms) {
    const std::vector<TensorId> weights = value_of(analysis::find_weights(self.model(), names), self.name());
    const analysis::StatisticsReport report = analysis::weight_statistics(self.model(), weights, bins);
    for (const analysis::WeightStatistics& weight : report.weights) {
      if (weight.error) throw Failure{*weight.error, self.name()};
    }
    exporter::write_statistics_json(forms.json, self.model(), report);
    exporter::write_statistics_text(forms.text, self.model(), report);
  });
}

}  // namespace

void bind_reports(nb::class_<Handle>& model) {
  model.def("info", report_info)
      .def("shapes", report_shapes)
      .def("cost", report_costs)
      .def("check", report_check)
      .def("lint", report_lint)
      .def("weight_stats", report_statistics);
}

}  // namespace onnxlens::python
