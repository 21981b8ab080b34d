#include <onnxlens/export/json.hpp>
#include <onnxlens/export/simplify_report.hpp>
#include <onnxlens/export/table.hpp>
#include <onnxlens/export/text.hpp>

namespace onnxlens::exporter {

void write_simplified_text(Output& out, const analysis::Simplified& result) {
  if (result.passes.empty()) return out.write("Nothing to simplify in ", counted(result.nodes.before, "node"), ".\n");
  Table totals{{{""}, {"Before", Align::right}, {"After", Align::right}}};
  totals.add({"Nodes", with_commas(result.nodes.before), with_commas(result.nodes.after)});
  for (const analysis::Tally& op : result.operators)
    totals.add({"  " + op.name, with_commas(op.before), with_commas(op.after)});
  totals.add({"Initializers", with_commas(result.initializers.before), with_commas(result.initializers.after)});
  totals.add({"Bytes", with_commas(result.bytes.before), with_commas(result.bytes.after)});
  totals.write_text(out);
  out.write('\n');
  Table passes{{{"Pass"}, {"Rewrites", Align::right}}};
  for (const analysis::PassCount& pass : result.passes)
    passes.add({std::string{pass.name}, with_commas(pass.rewrites)});
  passes.write_text(out);
}

void write_simplified_json(Output& out, const analysis::Simplified& result) {
  JsonWriter json{out};
  const auto write = [&](const analysis::Tally& tally) {
    json.key(tally.name).object([&] {
      json.field("before", tally.before);
      json.field("after", tally.after);
    });
  };
  json.object([&] {
    for (const analysis::Tally* const total : {&result.nodes, &result.initializers, &result.bytes}) write(*total);
    json.key("operators").object([&] {
      for (const analysis::Tally& op : result.operators) write(op);
    });
    json.key("passes").object([&] {
      for (const analysis::PassCount& pass : result.passes) json.field(pass.name, pass.rewrites);
    });
  });
}

}  // namespace onnxlens::exporter
