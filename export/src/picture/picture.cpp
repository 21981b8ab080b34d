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

}  // namespace

std::optional<PictureFormat> picture_format(std::string_view name) {
  using enum PictureFormat;
  static constexpr std::array<std::pair<std::string_view, PictureFormat>, 8> names{{{"svg", svg},
                                                                                    {"png", png},
                                                                                    {"pdf", pdf},
                                                                                    {"dot", dot},
                                                                                    {"gv", dot},
                                                                                    {"mmd", mermaid},
                                                                                    {"mermaid", mermaid},
                                                                                    {"json", json}}};
  for (const auto& [known, format] : names)
    if (std::ranges::equal(name, known, [](char a, char b) { return a == b || a + ('a' - 'A') == b; })) return format;
  return std::nullopt;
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
  if (options.format != PictureFormat::mermaid) add_tags(diagram);
  if (options.format == PictureFormat::mermaid || options.format == PictureFormat::dot)
    return Picture{std::move(diagram), {}, options};
  Result<Layout> layout = lay_out(diagram, options.layout);
  if (!layout) return layout.error();
  if (options.format == PictureFormat::png) {
    if (const Status fits = check_pixels(layout->size, options); !fits) return fits.error();
  }
  return Picture{std::move(diagram), *std::move(layout), options};
}

Status Picture::write(const schema::Model& model, Output& output) const {
  switch (options_.format) {
    case PictureFormat::png: return picture::write_png(*this, output);
    case PictureFormat::pdf: return picture::write_pdf(*this, output);
    case PictureFormat::svg: picture::write_svg(*this, output); break;
    case PictureFormat::dot: picture::write_dot(*this, output); break;
    case PictureFormat::mermaid: picture::write_mermaid(*this, output); break;
    case PictureFormat::json: picture::write_json(*this, model, output); break;
  }
  return done;
}

}  // namespace onnxlens::exporter
