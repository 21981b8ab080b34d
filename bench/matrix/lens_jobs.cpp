// Each job of the matrix through the C++ interface.
#include <onnxlens/analysis/check.hpp>
#include <onnxlens/analysis/lint.hpp>
#include <onnxlens/analysis/weight_values.hpp>
#include <onnxlens/edit/extract.hpp>
#include <onnxlens/edit/merge.hpp>
#include <onnxlens/edit/simplify.hpp>
#include <onnxlens/export/cost_report.hpp>
#include <onnxlens/export/drawing.hpp>
#include <onnxlens/export/finding_report.hpp>
#include <onnxlens/export/node_report.hpp>
#include <onnxlens/export/shape_report.hpp>
#include <onnxlens/export/summary_report.hpp>
#include <onnxlens/export/weight_report.hpp>
#include <onnxlens/schema/open.hpp>

#include "job_main.hpp"

namespace {

using namespace onnxlens;
using exporter::Output;
using schema::Model;

template <class T>
T must(Result<T> result) {
  if (!result) {
    std::fprintf(stderr, "%s\n", result.error().message().c_str());
    std::_Exit(3);
  }
  return *std::move(result);
}

enum class Payloads : std::uint8_t { skipped, kept, all_read };

/// A job that opens the model, and prints what `work(model, output, arguments)` writes.
template <class Work>
Jobs::mapped_type on_model(Work work, Payloads payloads = Payloads::skipped) {
  return [=](const Arguments& arguments) {
    schema::OpenOptions options;
    options.stream.keep_payloads = payloads != Payloads::skipped;
    options.read_ahead = payloads == Payloads::all_read;
    const Model model = must(schema::open(arguments.model, options));
    static const wire::File standard_output{1};
    Output output{standard_output};
    work(model, output, arguments);
    must(output.flush());
  };
}

template <class Write>
Jobs::mapped_type summary(Write write) {
  return on_model([=](const Model& model, Output& output, const Arguments& arguments) {
    const analysis::Summary summary = analysis::summarise(model);
    (exporter::SummaryReport{arguments.model, model, summary}.*write)(output);
  });
}

Jobs::mapped_type nodes(bool json) {
  return on_model([=](const Model& model, Output& output, const Arguments&) {
    const analysis::Shapes shapes = must(analysis::infer_shapes(model));
    const exporter::NodeReport report{model, shapes};
    json ? report.write_json(output) : report.write_text(output, analysis::find_nodes(model, {}));
  });
}

Jobs::mapped_type shapes(bool json) {
  return on_model([=](const Model& model, Output& output, const Arguments&) {
    const analysis::Shapes inferred = must(analysis::infer_shapes(model));
    const exporter::ShapeReport report{model, inferred};
    json ? report.write_json(output, report.tensors({})) : report.write_text(output, report.tensors({}));
  });
}

template <class Write>
Jobs::mapped_type cost(Write write) {
  return on_model([=](const Model& model, Output& output, const Arguments&) {
    write(output, model, must(analysis::report_cost(model, {}, analysis::CostGrouping::op)));
  });
}

Jobs::mapped_type check(bool full) {
  return on_model([=](const Model& model, Output& output, const Arguments& arguments) {
    const analysis::Findings findings = must(analysis::check(model, {.full = full}));
    exporter::FindingReport{arguments.model, model, findings}.write_text(output);
  });
}

Jobs::mapped_type picture(const std::string& path) {
  return on_model([=](const Model& model, Output&, const Arguments&) {
    const exporter::DrawOptions options{.picture = must(exporter::picture_options({.path = path}))};
    must(save_picture(model, must(exporter::Picture::make(must(diagram_of(model, options)), options.picture)), path));
  });
}

template <class Change>
Jobs::mapped_type changed(Change change, Payloads payloads = Payloads::all_read) {
  const auto work = [=](const Model& model, Output&, const Arguments& arguments) {
    edit::Plan plan = must(edit::Plan::of(model));
    must(change(plan, arguments));
    must(save(plan, "out.onnx"));
  };
  return on_model(work, payloads);
}

void list_weights(const Model& model, Output& output, const Arguments&) {
  exporter::write_weight_list_text(output, model, schema::weight_ids(model));
}

void statistics(const Model& model, Output& output, const Arguments&) {
  exporter::write_statistics_text(output, model, analysis::weight_statistics(model, schema::weight_ids(model)));
}

void npy(const Model& model, Output&, const Arguments& arguments) {
  must(exporter::save_npy("out.npy", model, must(analysis::find_weights(model, {&arguments.weight, 1})).at(0)));
}

void page(const Model& model, Output&, const Arguments&) {
  must(wire::write_file("out.html", must(exporter::page_of(model))));
}

void lint(const Model& model, Output& output, const Arguments& arguments) {
  const analysis::Shapes inferred = must(analysis::infer_shapes(model));
  const analysis::Findings findings = must(analysis::lint(model, inferred));
  exporter::FindingReport{arguments.model, model, findings}.write_text(output);
}

void diff(const Model& model, Output& output, const Arguments& arguments) {
  const Model other = must(schema::open(arguments.other, {.read_ahead = true}));
  const analysis::Diff changes = analysis::diff_models(model, other);
  exporter::DiffReport{model, other, changes}.write_text(output);
}

}  // namespace

int main(int count, char** words) {
  using edit::Plan;
  using exporter::SummaryReport;
  const Jobs jobs{
      {"info", summary(&SummaryReport::write_text)},
      {"info-json", summary(&SummaryReport::write_json)},
      {"info-markdown", summary(&SummaryReport::write_markdown)},
      {"nodes", nodes(false)},
      {"nodes-json", nodes(true)},
      {"shapes", shapes(false)},
      {"shapes-json", shapes(true)},
      {"cost", cost(exporter::write_cost_text)},
      {"cost-json", cost(exporter::write_cost_json)},
      {"weights", on_model(list_weights)},
      {"stats", on_model(statistics, Payloads::all_read)},
      {"npy", on_model(npy, Payloads::kept)},
      {"svg", picture("out.svg")},
      {"png", picture("out.png")},
      {"pdf", picture("out.pdf")},
      {"dot", picture("out.dot")},
      {"mmd", picture("out.mmd")},
      {"json", picture("out.json")},
      {"html", on_model(page)},
      {"check", check(false)},
      {"check-full", check(true)},
      {"lint", on_model(lint, Payloads::kept)},
      {"diff", on_model(diff, Payloads::all_read)},
      {"edit", changed([](Plan& plan, const Arguments&) {
         return edit::apply(plan, {.metadata = {{"a", "b"}}});
       })},
      {"extract", changed([](Plan& plan, const Arguments& given) { return extract(plan, {.to = {given.tensor}}); },
                          Payloads::kept)},
      {"merge", changed([](Plan& plan, const Arguments& given) {
         return merge(plan, must(schema::open(given.other, {.read_ahead = true})));
       })},
      {"simplify", changed([](Plan& plan, const Arguments&) { return simplify(plan); })},
  };
  return run_job(jobs, count, words);
}
