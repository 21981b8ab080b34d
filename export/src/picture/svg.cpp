#include <cmath>

#include "canvas.hpp"
#include "formats.hpp"

namespace onnxlens::exporter::picture {
namespace {

/// Only presentation attributes are used: a style sheet would leak into a page that holds the SVG inline.
class SvgCanvas final : public Canvas {
 public:
  SvgCanvas(const Picture& picture, Output& output) : picture_(picture), output_(output) {}

  void write_document() {
    const Size size = picture_.layout().size;
    const double scale = picture_.options().scale;
    put("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"", size.width * scale, "pt\" height=\"", size.height * scale,
        "pt\" viewBox=\"0 0 ", size.width, ' ', size.height, "\" role=\"img\" aria-label=\"");
    put_escaped(picture_.diagram().title);
    if (const std::string stamp = stamp_of(picture_); !stamp.empty()) put("\" data-stamp=\"", stamp);
    put("\" font-family=\"", font_families, "\" font-size=\"", small_font.size,
        "\" text-anchor=\"middle\" text-rendering=\"geometricPrecision\" stroke-width=\"", line_width,
        "\" xml:space=\"preserve\">\n");
    rectangle({0, 0, size.width, size.height}, 0, {.fill = picture_.theme().paper});
    paint(picture_, *this);
    put("</svg>\n");
    output_.write(text_);
  }

  bool begin_part(const Rect&, BoxId box, std::string_view tooltip) override {
    exists(box) ? put("<g id=\"", name_of(picture_.diagram(), box), "\">") : put("<g>");
    if (!tooltip.empty()) {
      put("<title>");
      put_escaped(tooltip);
      put("</title>");
    }
    return true;
  }

  void end_part() override {
    output_.write(text_, "</g>\n");
    text_.clear();
  }

  void rectangle(const Rect& rect, double radius, const Pen& pen) override {
    put("<rect x=\"", rect.x, "\" y=\"", rect.y, "\" width=\"", rect.width, "\" height=\"", rect.height, "\" rx=\"",
        radius, '"');
    finish_shape(pen);
  }

  void path(std::span<const Step> steps, const Pen& pen) override {
    put("<path d=\"");
    for (const Step& step : steps)
      step.corner ? put('Q', *step.corner, ' ', step.to) : put(step.jump ? 'M' : 'L', step.to);
    put(pen.fill ? "Z\"" : "\"");
    finish_shape(pen);
  }

  void text(std::string_view text, Point at, Align align, const Font& font, Color color) override {
    put("<text x=\"", at.x, "\" y=\"", at.y, "\" fill=\"", color, '"');
    if (align != Align::centre) put(" text-anchor=\"", align == Align::left ? "start" : "end", '"');
    if (font.size != small_font.size) put(" font-size=\"", font.size, '"');
    put(font.bold ? " font-weight=\"bold\">" : ">");
    put_escaped(text);
    put("</text>");
  }

 private:
  template <class... Parts>
  void put(const Parts&... parts) {
    (put_one(parts), ...);
  }

  void put_one(std::string_view markup) { text_ += markup; }
  void put_one(char markup) { text_ += markup; }
  void put_one(Color color) { text_ += to_hex(color); }
  void put_one(Point point) { put(point.x, ' ', point.y); }

  /// To a tenth of a point.
  void put_one(double number) {
    const long long tenths = std::llround(std::abs(number) * 10);
    if (number < 0 && tenths != 0) text_ += '-';
    append(text_, tenths / 10);
    if (tenths % 10 != 0) append(text_, '.', static_cast<char>('0' + tenths % 10));
  }

  void put_escaped(std::string_view text) { append_xml(text_, text); }

  void finish_shape(const Pen& pen) {
    pen.fill ? put(" fill=\"", *pen.fill, '"') : put(" fill=\"none\"");
    if (pen.stroke) put(" stroke=\"", *pen.stroke, '"');
    if (pen.width != line_width) put(" stroke-width=\"", pen.width, '"');
    if (pen.dashed) put(" stroke-dasharray=\"", dash_length, ' ', dash_gap, '"');
    put("/>");
  }

  static void append_xml(std::string& xml, std::string_view text) {
    for (const char c : text) {
      switch (c) {
        case '&': xml += "&amp;"; break;
        case '<': xml += "&lt;"; break;
        case '>': xml += "&gt;"; break;
        case '"': xml += "&quot;"; break;
        default: xml += c;
      }
    }
  }

  const Picture& picture_;
  Output& output_;
  std::string text_;
};

}  // namespace

void write_svg(const Picture& picture, Output& output) { SvgCanvas{picture, output}.write_document(); }

}  // namespace onnxlens::exporter::picture
