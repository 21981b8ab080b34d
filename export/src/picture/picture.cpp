#include <algorithm>
#include <array>
#include <onnxlens/export/text.hpp>

#include "formats.hpp"

namespace onnxlens::exporter {
namespace {

constexpr double longest_png_side = 1'000'000;  ///< What libpng reads and writes by default.
constexpr double most_png_pixels = 1e9;         ///< It counts an image's bytes in 32 bits.

Status check_pixels(Size size, const PictureOptions& options) {
  const Size pixels = picture::pixels_of(size, options.scale);
  const double count = pixels.width * pixels.height;
  const bool possible = std::max(pixels.width, pixels.height) <= longest_png_side && count <= most_png_pixels;
  if (possible && count <= options.max_megapixels * 1e6) return done;
  const auto show = [](double side) { return with_commas(static_cast<std::uint64_t>(side)); };
  return Error{
      ErrorKind::limit,
      concat("the PNG would be ", show(pixels.width), " × ", show(pixels.height), " pixels, more than ",
             possible ? concat(options.max_megapixels, " megapixels") : "a PNG can hold",
             "; write SVG or PDF, draw less detail", possible ? ", raise --max-megapixels" : "", " or lower --scale")};
}

template <auto write>
Status written_by(const Picture& picture, const schema::Model& model, Output& output) {
  if constexpr (std::is_invocable_v<decltype(write), const Picture&, const schema::Model&, Output&>) {
    write(picture, model, output);
  } else if constexpr (std::is_invocable_r_v<Status, decltype(write), const Picture&, Output&>) {
    return write(picture, output);
  } else {
    write(picture, output);
  }
  return done;
}

/// What must be done to a diagram before it is written. Each includes the one before.
enum class Needs : std::uint8_t { nothing, tags, layout, pixels };

struct FormatRow {
  PictureFormat format;
  std::string_view name;  ///< Also the extension.
  std::string_view other_name;
  Needs needs;
  Status (*write)(const Picture& picture, const schema::Model& model, Output& output);
};

constexpr auto format_rows = std::to_array<FormatRow>({
    {PictureFormat::svg, "svg", "svg", Needs::layout, written_by<picture::write_svg>},
    {PictureFormat::png, "png", "png", Needs::pixels, written_by<picture::write_png>},
    {PictureFormat::pdf, "pdf", "pdf", Needs::layout, written_by<picture::write_pdf>},
    {PictureFormat::dot, "dot", "gv", Needs::tags, written_by<picture::write_dot>},
    {PictureFormat::mermaid, "mmd", "mermaid", Needs::nothing, written_by<picture::write_mermaid>},
    {PictureFormat::json, "json", "json", Needs::layout, written_by<picture::write_json>},
});

const FormatRow& row_of(PictureFormat format) { return *std::ranges::find(format_rows, format, &FormatRow::format); }

}  // namespace

std::optional<PictureFormat> picture_format(std::string_view name) {
  const std::string lower = lower_case(name);
  for (const FormatRow& row : format_rows) {
    if (row.name == lower || row.other_name == lower) return row.format;
  }
  return std::nullopt;
}

std::vector<std::string> picture_format_names() {
  std::vector<std::string> names;
  names.reserve(format_rows.size());
  for (const FormatRow& row : format_rows) names.emplace_back(row.name);
  return names;
}

Picture::Picture(Diagram diagram, Layout layout, const PictureOptions& options)
    : diagram_(std::move(diagram)),
      layout_(std::move(layout)),
      options_(options),
      coloring_(diagram_, options.layout.color_by) {}

Result<Picture> Picture::make(Diagram diagram, PictureOptions options) {
  // Several kinds share each grey, so a key to them would mislead.
  if (options.theme == ThemeName::print && options.layout.color_by == ColorBy::kind) options.layout.legend = false;
  if (!(options.scale >= 0.01 && options.scale <= 100))
    return Error{ErrorKind::usage, "the scale must be from 0.01 to 100"};
  if (diagram.boxes.size() > options.max_boxes) {
    return Error{ErrorKind::limit, concat("the picture would have ", with_commas(diagram.boxes.size()),
                                          " boxes, more than ", with_commas(options.max_boxes),
                                          "; draw less detail or a part of the model, or raise --max-boxes")};
  }
  const Needs needs = row_of(options.format).needs;
  if (needs >= Needs::tags) add_tags(diagram);
  if (needs < Needs::layout) return Picture{std::move(diagram), {}, options};
  Result<Layout> layout = lay_out(diagram, options.layout);
  if (!layout) return layout.error();
  if (needs == Needs::pixels) {
    if (const Status fits = check_pixels(layout->size, options); !fits) return fits.error();
  }
  return Picture{std::move(diagram), *std::move(layout), options};
}

Status Picture::write(const schema::Model& model, Output& output) const {
  return row_of(options_.format).write(*this, model, output);
}

}  // namespace onnxlens::exporter
