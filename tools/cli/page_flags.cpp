#include "page_flags.hpp"

#include <onnxlens/schema/own_files.hpp>

namespace onnxlens::cli {

void PageFlags::declare(Flags& flags) {
  flags.add("--stats", statistics, "Put each weight's statistics in an HTML page; this reads all weights");
  flags.add("--external-values", external_values,
            "Use the small constants of external files, such as an IR's .bin, for sizes and formulas");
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

Result<exporter::DrawOptions> PageFlags::options(const std::string& output, const std::string& format) const {
  const Result<exporter::PictureOptions> looks = picture.options(output, format, profile.profile().has_value());
  if (!looks) return looks.error();
  const Result<exporter::DiagramOptions> part = diagram.options();
  if (!part) return part.error();
  const Result<analysis::ShapeOptions> bindings = shapes.options();
  if (!bindings) return bindings.error();
  return exporter::DrawOptions{*bindings, *part, *looks, profile.profile(), external_values};
}

Exit PageFlags::with_page(const std::string& path, const std::string& version,
                          const std::function<Exit(const std::string&, Console&)>& use,
                          const std::string& output) const {
  const Result<exporter::DrawOptions> drawing = options("-", "svg");
  if (!drawing) return Console{}.fail(drawing.error());
  return models.with(path, [&](const schema::Model& model, const std::string&, Console& console) -> Result<Exit> {
    if (const Status spared = schema::check_spares_model(model, output); !spared)
      return console.fail(spared.error(), output);
    const Result<std::string> page =
        page_of(model, *drawing, {.fixed_theme = picture.names_theme(), .statistics = statistics, .version = version});
    if (!page) return page.error();
    return use(*page, console);
  });
}

}  // namespace onnxlens::cli
