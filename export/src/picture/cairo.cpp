// PNG and PDF.
#include <cairo-pdf.h>
#include <pango/pangocairo.h>
#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <numbers>

#include "canvas.hpp"
#include "formats.hpp"
#include "library.hpp"

namespace onnxlens::exporter::picture {
namespace {

constexpr double largest_tile = 16'384;  ///< In pixels. One cairo image ends at 32,767.
constexpr double largest_page = 14'400;  ///< In points. Some PDF viewers show no more.

constexpr std::string_view without_pango =
    "PNG and PDF need it: install it (libpangocairo-1.0-0 on Debian and Ubuntu), or write SVG";

/// Pango needs cairo, and cairo needs libpng and zlib, so one library brings them all.
struct Cairo : Library {
  Cairo() : Library(ONNXLENS_LIBRARY_PATH) {}

  ONNXLENS_IMPORT(cairo_arc);
  ONNXLENS_IMPORT(cairo_close_path);
  ONNXLENS_IMPORT(cairo_create);
  ONNXLENS_IMPORT(cairo_curve_to);
  ONNXLENS_IMPORT(cairo_destroy);
  ONNXLENS_IMPORT(cairo_fill_preserve);
  ONNXLENS_IMPORT(cairo_font_options_create);
  ONNXLENS_IMPORT(cairo_font_options_destroy);
  ONNXLENS_IMPORT(cairo_font_options_set_antialias);
  ONNXLENS_IMPORT(cairo_font_options_set_hint_metrics);
  ONNXLENS_IMPORT(cairo_font_options_set_hint_style);
  ONNXLENS_IMPORT(cairo_image_surface_create_for_data);
  ONNXLENS_IMPORT(cairo_line_to);
  ONNXLENS_IMPORT(cairo_move_to);
  ONNXLENS_IMPORT(cairo_new_path);
  ONNXLENS_IMPORT(cairo_paint);
  ONNXLENS_IMPORT(cairo_pdf_surface_create_for_stream);
  ONNXLENS_IMPORT(cairo_pdf_surface_set_metadata);
  ONNXLENS_IMPORT(cairo_pdf_surface_set_size);
  ONNXLENS_IMPORT(cairo_restore);
  ONNXLENS_IMPORT(cairo_save);
  ONNXLENS_IMPORT(cairo_scale);
  ONNXLENS_IMPORT(cairo_set_dash);
  ONNXLENS_IMPORT(cairo_set_line_width);
  ONNXLENS_IMPORT(cairo_set_source_rgb);
  ONNXLENS_IMPORT(cairo_status);
  ONNXLENS_IMPORT(cairo_status_to_string);
  ONNXLENS_IMPORT(cairo_stroke_preserve);
  ONNXLENS_IMPORT(cairo_surface_destroy);
  ONNXLENS_IMPORT(cairo_surface_finish);
  ONNXLENS_IMPORT(cairo_surface_show_page);
  ONNXLENS_IMPORT(cairo_surface_status);
  ONNXLENS_IMPORT(cairo_translate);
  ONNXLENS_IMPORT(crc32);
  ONNXLENS_IMPORT(g_object_ref);
  ONNXLENS_IMPORT(g_object_unref);
  ONNXLENS_IMPORT(pango_cairo_context_set_font_options);
  ONNXLENS_IMPORT(pango_cairo_create_layout);
  ONNXLENS_IMPORT(pango_cairo_font_map_get_default);
  ONNXLENS_IMPORT(pango_cairo_font_map_set_default);
  ONNXLENS_IMPORT(pango_cairo_show_layout_line);
  ONNXLENS_IMPORT(pango_context_set_round_glyph_positions);
  ONNXLENS_IMPORT(pango_font_description_free);
  ONNXLENS_IMPORT(pango_font_description_new);
  ONNXLENS_IMPORT(pango_font_description_set_absolute_size);
  ONNXLENS_IMPORT(pango_font_description_set_family);
  ONNXLENS_IMPORT(pango_font_description_set_weight);
  ONNXLENS_IMPORT(pango_layout_get_context);
  ONNXLENS_IMPORT(pango_layout_get_line_readonly);
  ONNXLENS_IMPORT(pango_layout_get_size);
  ONNXLENS_IMPORT(pango_layout_set_font_description);
  ONNXLENS_IMPORT(pango_layout_set_text);
  ONNXLENS_IMPORT(png_image_write_to_memory);

  [[nodiscard]] Status check(cairo_status_t code) const {
    if (code == CAIRO_STATUS_SUCCESS) return done;
    return Error{ErrorKind::failed, concat("cannot paint the picture: ", cairo_status_to_string(code))};
  }
};

const Cairo& cairo() {
  static const Cairo loaded;
  return loaded;
}

template <class T, class Base>
auto owned(T* pointer, void (*release)(Base*)) {
  return std::unique_ptr<T, void (*)(Base*)>{pointer, release};
}

/// A font map looks for fonts in threads of its own, and a forked process would wait for those for ever. So it gets a
/// new map, and never frees the old one, whose locks may be held.
PangoLayout* new_text_layout(cairo_t* pen) {
  const Cairo& c = cairo();
  thread_local int map_owner = wire::os::process_id();
  if (map_owner != wire::os::process_id()) {
    (c.g_object_ref)(c.pango_cairo_font_map_get_default());
    c.pango_cairo_font_map_set_default(nullptr);
    map_owner = wire::os::process_id();
  }
  return c.pango_cairo_create_layout(pen);
}

/// Paints the part of a picture that lies in `view`, which is in the surface's units.
class CairoCanvas final : public Canvas {
 public:
  CairoCanvas(cairo_surface_t* surface, const Rect& view, double scale)
      : pen_(c_.cairo_create(surface)),
        view_{view.x / scale, view.y / scale, view.width / scale, view.height / scale},
        layout_(new_text_layout(pen_)),
        font_(c_.pango_font_description_new()) {
    c_.cairo_scale(pen_, scale, scale);
    c_.cairo_translate(pen_, -view_.x, -view_.y);
    // Without hinting, text has the widths that the layout counted on, at every scale.
    const auto options = owned(c_.cairo_font_options_create(), c_.cairo_font_options_destroy);
    c_.cairo_font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
    c_.cairo_font_options_set_hint_metrics(options.get(), CAIRO_HINT_METRICS_OFF);
    c_.cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_NONE);
    c_.pango_cairo_context_set_font_options(c_.pango_layout_get_context(layout_), options.get());
    c_.pango_context_set_round_glyph_positions(c_.pango_layout_get_context(layout_), FALSE);
    c_.pango_font_description_set_family(font_, std::string{font_families}.c_str());
  }

  ~CairoCanvas() override {
    c_.pango_font_description_free(font_);
    c_.g_object_unref(layout_);
    c_.cairo_destroy(pen_);
  }

  Status show(const Picture& picture) {
    set_color(picture.theme().paper);
    c_.cairo_paint(pen_);
    paint(picture, *this);
    return c_.check(c_.cairo_status(pen_));
  }

  bool begin_part(const Rect& bounds, BoxId, std::string_view) override {
    return bounds.x < view_.right() && bounds.right() > view_.x && bounds.y < view_.bottom() &&
           bounds.bottom() > view_.y;
  }

  void end_part() override {}

  void rectangle(const Rect& rect, double radius, const Pen& pen) override {
    constexpr double quarter = std::numbers::pi / 2;
    c_.cairo_arc(pen_, rect.right() - radius, rect.bottom() - radius, radius, 0, quarter);
    c_.cairo_arc(pen_, rect.x + radius, rect.bottom() - radius, radius, quarter, 2 * quarter);
    c_.cairo_arc(pen_, rect.x + radius, rect.y + radius, radius, 2 * quarter, 3 * quarter);
    c_.cairo_arc(pen_, rect.right() - radius, rect.y + radius, radius, 3 * quarter, 4 * quarter);
    finish_shape(pen);
  }

  void path(std::span<const Step> steps, const Pen& pen) override {
    Point at;
    for (const auto& [to, corner, jump] : steps) {
      if (jump) {
        c_.cairo_move_to(pen_, to.x, to.y);
      } else if (corner) {  // Cairo has only cubic curves.
        c_.cairo_curve_to(pen_, (at.x + 2 * corner->x) / 3, (at.y + 2 * corner->y) / 3, (to.x + 2 * corner->x) / 3,
                          (to.y + 2 * corner->y) / 3, to.x, to.y);
      } else {
        c_.cairo_line_to(pen_, to.x, to.y);
      }
      at = to;
    }
    finish_shape(pen);
  }

  /// Text in a wider font than the layout counted on is squeezed to fit.
  void text(std::string_view text, Point at, Align align, const Font& font, Color color) override {
    c_.pango_font_description_set_absolute_size(font_, font.size * PANGO_SCALE);
    c_.pango_font_description_set_weight(font_, font.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    c_.pango_layout_set_font_description(layout_, font_);
    c_.pango_layout_set_text(layout_, text.data(), static_cast<int>(text.size()));
    int units = 0;
    c_.pango_layout_get_size(layout_, &units, nullptr);
    const double width = static_cast<double>(units) / PANGO_SCALE;
    const double room = text_width(text, font) * 1.02 + 1;
    c_.cairo_save(pen_);
    c_.cairo_translate(pen_, at.x, at.y);
    if (width > room) c_.cairo_scale(pen_, room / width, 1);
    c_.cairo_move_to(pen_, align == Align::left ? 0 : align == Align::centre ? -width / 2 : -width, 0);
    set_color(color);
    c_.pango_cairo_show_layout_line(pen_, c_.pango_layout_get_line_readonly(layout_, 0));
    c_.cairo_restore(pen_);
    c_.cairo_new_path(pen_);
  }

 private:
  void set_color(Color color) {
    const auto part = [&](int shift) { return (static_cast<unsigned>(color) >> shift & 255) / 255.0; };
    c_.cairo_set_source_rgb(pen_, part(16), part(8), part(0));
  }

  void finish_shape(const Pen& pen) {
    if (pen.fill) {
      c_.cairo_close_path(pen_);
      set_color(*pen.fill);
      c_.cairo_fill_preserve(pen_);
    }
    if (pen.stroke) {
      constexpr std::array dashes{dash_length, dash_gap};
      c_.cairo_set_dash(pen_, dashes.data(), pen.dashed ? 2 : 0, 0);
      c_.cairo_set_line_width(pen_, pen.width);
      set_color(*pen.stroke);
      c_.cairo_stroke_preserve(pen_);
    }
    c_.cairo_new_path(pen_);
  }

  const Cairo& c_ = cairo();
  cairo_t* pen_;
  Rect view_;
  PangoLayout* layout_;
  PangoFontDescription* font_;
};

/// Equal tiles that cover `size`, row by row.
std::vector<Rect> tiles_of(Size size, double largest) {
  const auto part = [&](double whole) { return std::ceil(whole / std::ceil(whole / largest)); };
  const Size tile{part(size.width), part(size.height)};
  std::vector<Rect> tiles;
  for (Point at; at.y < size.height;
       at = at.x + tile.width < size.width ? Point{at.x + tile.width, at.y} : Point{0, at.y + tile.height})
    tiles.push_back({at.x, at.y, std::min(tile.width, size.width - at.x), std::min(tile.height, size.height - at.y)});
  return tiles;
}

/// A length, the type, the text with its keyword, and a checksum of the type and the text.
std::string png_comment(std::string_view text) {
  const auto big_endian = [](std::uint64_t number) {
    const auto byte = [&](int shift) { return static_cast<char>(number >> shift); };
    return concat(byte(24), byte(16), byte(8), byte(0));
  };
  const std::string body = concat("tEXtComment", '\0', text);
  const uLong checksum = cairo().crc32(0, reinterpret_cast<const Bytef*>(body.data()), static_cast<uInt>(body.size()));
  return concat(big_endian(body.size() - 4), body, big_endian(checksum));
}

Status encode_png(Size size, const std::uint32_t* pixels, std::string_view stamp, Output& output) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(size.width);
  image.height = static_cast<png_uint_32>(size.height);
  image.format = std::endian::native == std::endian::little ? PNG_FORMAT_BGRA : PNG_FORMAT_ARGB;
  image.flags = PNG_IMAGE_FLAG_FAST;
  // Room for the worst case. The pages that stay unwritten cost nothing.
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
  const auto bytes = std::make_unique_for_overwrite<char[]>(length);
  if (cairo().png_image_write_to_memory(&image, bytes.get(), &length, 0, pixels, 0, nullptr) == 0)
    return Error{ErrorKind::failed, concat("cannot make the PNG: ", std::string_view{image.message})};
  constexpr std::size_t end_chunk = 12;
  const std::string_view png{bytes.get(), length};
  output.write(png.substr(0, length - end_chunk), stamp.empty() ? "" : png_comment(stamp),
               png.substr(length - end_chunk));
  return done;
}

}  // namespace

Status write_png(const Picture& picture, Output& output) {
  const Cairo& c = cairo();
  if (Status loaded = c.status("pango", without_pango); !loaded) return loaded;
  const Size size = pixels_of(picture.layout().size, picture.options().scale);
  const auto pixels =
      std::make_unique_for_overwrite<std::uint32_t[]>(static_cast<std::size_t>(size.width * size.height));
  for (const Rect& tile : tiles_of(size, largest_tile)) {
    auto* const start =
        reinterpret_cast<unsigned char*>(&pixels[static_cast<std::size_t>(tile.y * size.width + tile.x)]);
    const auto surface =
        owned(c.cairo_image_surface_create_for_data(start, CAIRO_FORMAT_ARGB32, static_cast<int>(tile.width),
                                                    static_cast<int>(tile.height), static_cast<int>(size.width) * 4),
              c.cairo_surface_destroy);
    CairoCanvas canvas{surface.get(), tile, picture.options().scale * pixels_per_point};
    if (Status shown = canvas.show(picture); !shown) return shown;
  }
  return encode_png(size, pixels.get(), stamp_of(picture), output);
}

Status write_pdf(const Picture& picture, Output& output) {
  const Cairo& c = cairo();
  if (Status loaded = c.status("pango", without_pango); !loaded) return loaded;
  const cairo_write_func_t write = [](void* to, const unsigned char* bytes, unsigned length) {
    static_cast<std::string*>(to)->append(reinterpret_cast<const char*>(bytes), length);
    return CAIRO_STATUS_SUCCESS;
  };
  std::string pdf;
  const auto surface = owned(c.cairo_pdf_surface_create_for_stream(write, &pdf, 1, 1), c.cairo_surface_destroy);
  c.cairo_pdf_surface_set_metadata(surface.get(), CAIRO_PDF_METADATA_TITLE, picture.diagram().title.c_str());
  // The date would be the only thing to differ from run to run.
  c.cairo_pdf_surface_set_metadata(surface.get(), CAIRO_PDF_METADATA_CREATE_DATE, "1970-01-01T00:00:00Z");
  const double scale = picture.options().scale;
  for (const Rect& tile :
       tiles_of({picture.layout().size.width * scale, picture.layout().size.height * scale}, largest_page)) {
    c.cairo_pdf_surface_set_size(surface.get(), tile.width, tile.height);
    if (Status shown = CairoCanvas{surface.get(), tile, scale}.show(picture); !shown) return shown;
    c.cairo_surface_show_page(surface.get());
  }
  c.cairo_surface_finish(surface.get());
  if (Status finished = c.check(c.cairo_surface_status(surface.get())); !finished) return finished;
  // Cairo may compress the metadata. A comment in this place moves nothing that an offset points to.
  const std::size_t last_offset = pdf.rfind("startxref");
  if (const std::string stamp = stamp_of(picture); !stamp.empty() && last_offset != std::string::npos)
    pdf.insert(last_offset, concat("% ", stamp, '\n'));
  output.write(pdf);
  return done;
}

}  // namespace onnxlens::exporter::picture
