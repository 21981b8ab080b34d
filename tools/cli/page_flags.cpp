#include "page_flags.hpp"

#include <onnxlens/export/page.hpp>
#include <onnxlens/schema/own_files.hpp>

namespace onnxlens::cli {

void PageFlags::declare(Flags& flags) {
  flags.add("--stats", statistics, "Put each weight's statistics in an HTML page; this reads all weights");
  profile.declare(flags);
  shapes.declare(flags);
  diagram.declare(flags);
  picture.declare(flags);
  models.declare(flags);
}

Exit PageFlags::prepare(const std::string& path) {
  picture.guard(path);
  if (!statistics) models.skip_payloads();
  return profile.load();
}

Result<exporter::DiagramOptions> PageFlags::diagram_options(const schema::Model& model,
                                                            const analysis::Shapes& inferred,
                                                            const exporter::LayoutOptions& layout) const {
  const auto timing = profile.join(model, inferred);
  if (!timing) return timing.error();
  exporter::DiagramOptions options = diagram.options(layout);
  options.timing = *timing;
  return options;
}

Exit PageFlags::with_page(const std::string& path, const std::string& version,
                          const std::function<Exit(const std::string&, Console&)>& use,
                          const std::string& output) const {
  const Result<exporter::PictureOptions> looks = picture.options("-", "svg", profile.profile().has_value());
  if (!looks) return Console{}.fail(looks.error());
  return models.with(path, [&](const schema::Model& model, const std::string&, Console& console) -> Result<Exit> {
    if (const Status spared = schema::check_spares_model(model, output); !spared)
      return console.fail(spared.error(), output);
    const Result<analysis::Shapes> inferred = shapes.infer(model, {.external_values = false});
    if (!inferred) return inferred.error();
    const Result<exporter::DiagramOptions> start = diagram_options(model, *inferred, looks->layout);
    if (!start) return start.error();
    exporter::PageOptions options{
        .diagram = *start, .statistics = statistics, .version = version, .max_boxes = looks->max_boxes};
    if (picture.names_theme()) options.theme = looks->theme;
    const Result<std::string> page = make_page(model, *inferred, options);
    if (!page) return page.error();
    return use(*page, console);
  });
}

}  // namespace onnxlens::cli
