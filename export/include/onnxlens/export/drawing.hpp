#pragma once

#include <onnxlens/export/diff_report.hpp>
#include <onnxlens/export/make_diagram.hpp>
#include <onnxlens/export/picture.hpp>
#include <onnxlens/schema/profile.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// From a model and a user's choices to a picture or a page. Unless asked, neither reveals a value from an external
// file.
//
//     Result<Diagram> diagram = diagram_of(model);
//     Result<Picture> picture = Picture::make(*std::move(diagram), {});
//     Status saved = save_picture(model, *picture, "model.svg");
namespace onnxlens::exporter {

struct DrawOptions {
  analysis::ShapeOptions shapes{};
  DiagramOptions diagram{};  ///< Its `layout` and `timing` follow from the next two.
  PictureOptions picture{};
  std::optional<schema::Profile> profile{};
  /// Lets sizes and formulas follow from the small constants in external files, whatever `shapes` says.
  bool external_values = false;
};

/// How a picture looks, in a user's words and any letter case. An empty word is the default.
struct PictureWords {
  std::string path{};  ///< Its extension gives the format, if none is named. `-` is SVG.
  std::string format{};
  std::string direction{};
  std::string theme{};
  std::string color_by{};
  bool legend = true;
  bool has_profile = false;
};

/// `base` with what the words say, or an error of kind `usage`.
Result<PictureOptions> picture_options(const PictureWords& words, PictureOptions base = {});
/// "overview", "ops" or "raw".
Result<Detail> detail_named(std::string_view word);
/// Whether `format`, or else the extension of `path`, says HTML.
bool asks_for_page(std::string_view path, std::string_view format);

/// The diagram holds views into the model.
Result<Diagram> diagram_of(const schema::Model& model, const DrawOptions& options = {});
/// The changes from one model to the other, for a picture with `ColorBy::change`.
Result<Diagram> diagram_of(const DiffReport& report, const DrawOptions& options);

/// Writes the file whole or not at all. `model` is the one that the picture shows.
Status save_picture(const schema::Model& model, const Picture& picture, const std::string& path);
/// What the user should be told.
std::vector<std::string> notes_on(const Picture& picture);

/// What a page has beyond a picture's options. The last two are as in `PageOptions`.
struct PageExtras {
  bool fixed_theme = false;  ///< Takes the picture's theme, and not that of the reader's system.
  bool statistics = false;
  std::string version{};
};

Result<std::string> page_of(const schema::Model& model, const DrawOptions& options = {}, const PageExtras& extras = {});

}  // namespace onnxlens::exporter
