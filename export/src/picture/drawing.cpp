#include <onnxlens/export/diff_diagram.hpp>
#include <onnxlens/export/drawing.hpp>
#include <onnxlens/export/page.hpp>
#include <onnxlens/export/shape_report.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/choice.hpp>

namespace onnxlens::exporter {
namespace {

std::string_view extension_of(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  return dot == std::string_view::npos ? "" : path.substr(dot + 1);
}

Result<PictureFormat> format_asked_for(const PictureWords& words) {
  const std::string_view extension = words.path == "-" ? "svg" : extension_of(words.path);
  if (const auto format = picture_format(words.format.empty() ? extension : words.format)) return *format;
  if (!words.format.empty())
    return Error{ErrorKind::usage,
                 concat("the format is one of ", join(picture_format_names(), ", "), ", html; not ", words.format)};
  return Error{ErrorKind::usage, concat("cannot tell the format of ", words.path, "; end it in .",
                                        join(picture_format_names(), ", ."), " or .html, or give --format")};
}

Result<ColorBy> coloring_asked_for(const PictureWords& words) {
  if (words.color_by.empty()) return words.has_profile ? ColorBy::time : ColorBy::kind;
  Result<ColorBy> chosen = choose<ColorBy>(
      "the colouring", words.color_by,
      {{"kind", ColorBy::kind}, {"params", ColorBy::params}, {"macs", ColorBy::macs}, {"time", ColorBy::time}});
  if (chosen && *chosen == ColorBy::time && !words.has_profile)
    return Error{ErrorKind::usage, "--color-by time needs --profile"};
  return chosen;
}

/// What a diagram and a page both start from.
struct DrawingStart {
  analysis::Shapes shapes;
  DiagramOptions diagram;
};

Result<DrawingStart> start_drawing(const schema::Model& model, const DrawOptions& options) {
  analysis::ShapeOptions bindings = options.shapes;
  bindings.external_values = options.external_values;
  const Result<analysis::Shapes> shapes = infer_shapes(model, bindings);
  if (!shapes) return shapes.error();
  DrawingStart start{*shapes, options.diagram};
  start.diagram.layout = options.picture.layout;
  if (!options.profile) return start;
  Result<analysis::Timing> timing = join_profile(model, count_costs(model, *shapes), *options.profile);
  if (!timing) return timing.error();
  start.diagram.timing = std::make_shared<const analysis::Timing>(*std::move(timing));
  return start;
}

std::string_view name_in_title(const schema::Model& model) {
  const std::string_view path = model.path();
  return path.empty() ? model.graph().name : path.substr(path.rfind('/') + 1);
}

}  // namespace

Result<PictureOptions> picture_options(const PictureWords& words, PictureOptions base) {
  const Result<ColorBy> color_by = coloring_asked_for(words);
  if (!color_by) return color_by.error();
  const Result<PictureFormat> format = format_asked_for(words);
  if (!format) return format.error();
  const Result<ThemeName> theme = choose<ThemeName>(
      "the theme", words.theme, {{"light", ThemeName::light}, {"dark", ThemeName::dark}, {"print", ThemeName::print}});
  if (!theme) return theme.error();
  const Result<Direction> direction =
      choose<Direction>("the direction", words.direction, {{"down", Direction::down}, {"right", Direction::right}});
  if (!direction) return direction.error();
  base.format = *format;
  base.theme = *theme;
  base.layout = {*direction, *color_by, words.legend};
  return base;
}

Result<Detail> detail_named(std::string_view word) {
  return choose<Detail>("the detail", word,
                        {{"overview", Detail::overview}, {"ops", Detail::ops}, {"raw", Detail::raw}});
}

bool asks_for_page(std::string_view path, std::string_view format) {
  const std::string name = lower_case(format.empty() ? extension_of(path) : format);
  return name == "html" || name == "htm";
}

Result<Diagram> diagram_of(const schema::Model& model, const DrawOptions& options) {
  const Result<DrawingStart> start = start_drawing(model, options);
  Result<Diagram> diagram = start ? make_diagram(model, start->shapes, start->diagram) : start.error();
  if (diagram) diagram->failure = printable(ShapeReport{model, start->shapes}.failure());
  return diagram;
}

Result<Diagram> diagram_of(const DiffReport& report, const DrawOptions& options) {
  Result<DrawingStart> start = start_drawing(report.after, options);
  if (!start) return start.error();
  if (!start->diagram.title)
    start->diagram.title = concat(name_in_title(report.before), " → ", name_in_title(report.after));
  return make_diff_diagram(report, start->shapes, start->diagram);
}

Status save_picture(const schema::Model& model, const Picture& picture, const std::string& path) {
  Result<wire::OutputFile> file = wire::OutputFile::create(path);
  if (!file) return file.error();
  Output output{file->file()};
  Status written = picture.write(model, output);
  if (written) written = output.flush();
  return written ? file->commit() : written;
}

std::vector<std::string> notes_on(const Picture& picture) {
  constexpr std::size_t most_mermaid_edges = 500;
  const std::size_t edges = picture.diagram().edges.size();
  std::vector<std::string> notes;
  if (!picture.diagram().failure.empty()) notes.push_back(picture.diagram().failure);
  if (picture.options().format == PictureFormat::mermaid && edges > most_mermaid_edges)
    notes.push_back(
        concat("by default Mermaid shows at most ", most_mermaid_edges, " edges, and this has ", with_commas(edges)));
  return notes;
}

Result<std::string> page_of(const schema::Model& model, const DrawOptions& options, const PageExtras& extras) {
  const Result<DrawingStart> start = start_drawing(model, options);
  if (!start) return start.error();
  PageOptions whole{.diagram = start->diagram,
                    .statistics = extras.statistics,
                    .version = extras.version,
                    .max_boxes = options.picture.max_boxes};
  if (extras.fixed_theme) whole.theme = options.picture.theme;
  return make_page(model, start->shapes, whole);
}

}  // namespace onnxlens::exporter
