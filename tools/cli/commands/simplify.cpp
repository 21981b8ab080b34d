#include <cstdio>
#include <onnxlens/edit/changes.hpp>
#include <onnxlens/edit/simplify.hpp>
#include <onnxlens/export/json.hpp>
#include <onnxlens/export/table.hpp>
#include <onnxlens/export/text.hpp>

#include "../save_flags.hpp"
#include "../shape_flags.hpp"

namespace onnxlens::cli {
namespace {

using exporter::Align;
using exporter::with_commas;

void write_simplified_text(const edit::Simplified& result, exporter::Output& out) {
  if (result.passes.empty())
    return out.write("Nothing to simplify in ", exporter::counted(result.nodes.before, "node"), ".\n");
  exporter::Table totals{{{""}, {"Before", Align::right}, {"After", Align::right}}};
  totals.add({"Nodes", with_commas(result.nodes.before), with_commas(result.nodes.after)});
  for (const edit::Tally& op : result.operators)
    totals.add({"  " + op.name, with_commas(op.before), with_commas(op.after)});
  totals.add({"Initializers", with_commas(result.initializers.before), with_commas(result.initializers.after)});
  totals.add({"Bytes", with_commas(result.bytes.before), with_commas(result.bytes.after)});
  totals.write_text(out);
  out.write('\n');
  exporter::Table passes{{{"Pass"}, {"Rewrites", Align::right}}};
  for (const edit::PassCount& pass : result.passes) passes.add({std::string{pass.name}, with_commas(pass.rewrites)});
  passes.write_text(out);
}

void write_simplified_json(const edit::Simplified& result, exporter::Output& out) {
  exporter::JsonWriter json{out};
  const auto write = [&](const edit::Tally& tally) {
    json.key(tally.name).object([&] {
      json.field("before", tally.before);
      json.field("after", tally.after);
    });
  };
  json.object([&] {
    for (const edit::Tally* const total : {&result.nodes, &result.initializers, &result.bytes}) write(*total);
    json.key("operators").object([&] {
      for (const edit::Tally& op : result.operators) write(op);
    });
    json.key("passes").object([&] {
      for (const edit::PassCount& pass : result.passes) json.field(pass.name, pass.rewrites);
    });
  });
}

class Simplify final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", path_, "The model");
    flags.list("--passes", "NAME,...", options_.passes, "Run only these of the passes below");
    flags.list("--skip", "NAME,...", options_.skip, "Run all but these");
    flags.add("--freeze-weights", freeze_weights_, "Treat inputs that have a default as constants");
    shapes_.declare(flags);
    flags.add("--json", json_, "Print what changed as JSON");
    saving_.declare(flags);
    exporter::Table passes{{{""}, {""}}};
    for (const edit::PassInfo& pass : edit::all_passes())
      passes.add({std::string{pass.name}, std::string{pass.summary}});
    exporter::Output text;
    passes.write_text(text, "  ");
    flags.appendix("Passes:\n" + text.take());
  }

  Exit run() override {
    const Result<analysis::ShapeOptions> bindings = shapes_.options();
    if (!bindings) return Console{}.fail(bindings.error());
    edit::Simplified result;
    const auto change = [&](edit::Plan& plan) -> Status {
      const Status prepared =
          edit::apply(plan, {.freeze_weights = freeze_weights_, .dims = bindings->dims, .shapes = bindings->shapes});
      Result<edit::Simplified> simplified = prepared ? simplify(plan, options_) : prepared.error();
      if (!simplified) return simplified.error();
      result = *std::move(simplified);
      return done;
    };
    const bool output_is_taken = saving_.writes_standard_output();
    return saving_.run(path_, change, [&](Console& console) {
      exporter::Output aside;
      (json_ ? write_simplified_json : write_simplified_text)(result, output_is_taken ? aside : console.out());
      std::fputs(aside.take().c_str(), stderr);
    });
  }

 private:
  std::string path_;
  edit::SimplifyOptions options_;
  bool freeze_weights_ = false;
  bool json_ = false;
  ShapeFlags shapes_;
  SaveFlags saving_;
};

}  // namespace

extern const CommandEntry simplify_command{"simplify", "Rewrite a model as an equivalent one with fewer nodes",
                                           "onnxlens simplify model.onnx -o small.onnx", make_command<Simplify>};

}  // namespace onnxlens::cli
