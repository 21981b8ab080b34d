#include "model_flags.hpp"

#include <algorithm>
#include <onnxlens/export/json.hpp>
#include <onnxlens/export/messages.hpp>
#include <onnxlens/schema/open.hpp>

#include "signals.hpp"

namespace onnxlens::cli {

void ModelFlags::declare(Flags& flags) {
  flags.section("Reading");
  flags.add("--partial", options_.partial, "Use what there is of a file that was cut short");
  flags.add("--data-dir", "DIR", options_.data_dir, "The folder of the external data, if not the model's own");
  flags.add("--no-external", no_external_, "Read no external data");
  using schema::Limits;
  flags.add("--max-nesting", "N", options_.limits.max_nesting, "Levels of nested messages (100)",
            Limits::highest_nesting);
  flags.add("--max-call-depth", "N", options_.limits.max_call_depth, "Levels of function calls (100)",
            Limits::highest_call_depth);
  flags.add("--max-nodes", "N", options_.limits.max_nodes, "Nodes, also with functions expanded (10 million)");
  flags.add("--max-rank", "N", options_.limits.max_rank, "Dimensions of a tensor (64)");
  flags.add("--max-piped", "MIB", options_.limits.max_piped, "What a pipe holds besides large weights (2048)");
}

Result<schema::Model> ModelFlags::open(const std::string& path) const {
  schema::OpenOptions options = options_;
  options.external_data = !no_external_;
  note_mapped_file(path);
  Result<schema::Model> model = schema::open(path, options);
  if (!model) return exporter::with_guess_at_path(exporter::with_advice(model.error(), options), path);
  if (model->header().missing_bytes > 0) Console{}.note(exporter::what_arrived(*model), path);
  return model;
}

Exit ModelFlags::for_each(std::span<const std::string> paths, bool json, const Job& job) const {
  Console console;
  Exit worst = Exit::done;
  for (const std::string& path : paths) {
    forget_mapped_files();
    const Result<schema::Model> model = open(path);
    const Result<Exit> result = model ? job(*model, path, console) : model.error();
    if (!result && json && paths.size() > 1) {
      exporter::JsonWriter writer{console.out()};
      writer.object([&] {
        writer.field("file", path);
        writer.field("error", result.error().message());
      });
    }
    worst = std::max(worst, result ? *result : console.fail(result.error(), path));
  }
  return console.finish(worst);
}

}  // namespace onnxlens::cli
