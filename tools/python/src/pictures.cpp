// Pictures of a model, and the differences between two, which can be drawn too.
#include <algorithm>
#include <onnxlens/export/conversion_report.hpp>
#include <onnxlens/export/drawing.hpp>
#include <onnxlens/export/messages.hpp>
#include <onnxlens/schema/own_files.hpp>

#include "keywords.hpp"

namespace onnxlens::python {
namespace {

struct DrawRequest {
  std::string path;  ///< Empty for a picture that stays in memory.
  exporter::DrawOptions options{};
  std::optional<exporter::PageExtras> page{};
};

void read_selection(Keywords& keywords, exporter::DiagramOptions& diagram) {
  std::string detail;
  keywords.read("detail", detail);
  diagram.detail = value_of(exporter::detail_named(detail));
  keywords.read("title", diagram.title);
  keywords.read("depth", diagram.depth);
  keywords.read("expand", diagram.expand);
  keywords.read("collapse", diagram.collapse);
  keywords.read("focus", diagram.focus);
  keywords.read("around", diagram.around);
  keywords.read("hops", diagram.hops);
  keywords.read("from_", diagram.from);
  keywords.read("to", diagram.to);
  keywords.read("highlight", diagram.highlight);
}

DrawRequest read_request(const nb::kwargs& given) {
  Keywords keywords{given};
  DrawRequest request;
  exporter::DrawOptions& options = request.options;
  exporter::PictureWords words;
  bool statistics = false;
  keywords.read("path", request.path);
  keywords.read("format", words.format);
  keywords.read("direction", words.direction);
  keywords.read("theme", words.theme);
  keywords.read("color_by", words.color_by);
  keywords.read("legend", words.legend);
  keywords.read("stats", statistics);
  keywords.read("external_values", options.external_values);
  keywords.read("scale", options.picture.scale);
  keywords.read("max_boxes", options.picture.max_boxes);
  keywords.read("max_megapixels", options.picture.max_megapixels);
  read_selection(keywords, options.diagram);
  options.shapes = keywords.bindings();
  options.profile = keywords.profile();
  keywords.finish();

  request.path = path_of(request.path);
  words.path = request.path.empty() ? "-" : request.path;
  words.has_profile = options.profile.has_value();
  if (exporter::asks_for_page(words.path, words.format)) {
    request.page = {.fixed_theme = !words.theme.empty(), .statistics = statistics};
    words.format = "svg";
  } else if (statistics) {
    throw Failure{{ErrorKind::usage, "--stats is for HTML pages"}, ""};
  }
  options.picture = value_of(picture_options(words, options.picture));
  return request;
}

struct Drawn {
  std::string format;
  std::string data;
  std::vector<std::string> notes{};
};

std::string name_of_format(exporter::PictureFormat format) {
  const std::vector<std::string> names = exporter::picture_format_names();
  return *std::ranges::find(names, format, [](const std::string& name) { return *exporter::picture_format(name); });
}

Drawn render(const Handle& shown, Result<exporter::Diagram> diagram, const exporter::PictureOptions& options) {
  const exporter::Picture picture =
      value_of(exporter::Picture::make(value_of(std::move(diagram), shown.name()), options), shown.name());
  exporter::Output output;
  value_of(picture.write(shown.model(), output));
  return {name_of_format(options.format), output.take(), notes_on(picture)};
}

/// Runs `make` without the GIL, and writes the file, unless that belongs to one of the models.
template <class Make>
nb::tuple deliver(const std::string& path, std::initializer_list<const Handle*> models, Make make) {
  const Drawn drawn = without_gil([&] {
    if (path.empty()) return make();
    for (const Handle* const each : models) value_of(schema::check_spares_model(each->model(), path), path);
    Drawn made = make();
    value_of(wire::write_file(path, made.data), path);
    return made;
  });
  for (const std::string& note : drawn.notes) warn(note, path);
  return nb::make_tuple(text_of(drawn.format), nb::bytes(drawn.data.data(), drawn.data.size()));
}

nb::tuple draw_model(const Handle& self, const nb::kwargs& given) {
  const DrawRequest request = read_request(given);
  return deliver(request.path, {&self}, [&] {
    if (request.page)
      return Drawn{"html", value_of(page_of(self.model(), request.options, *request.page), self.name())};
    return render(self, diagram_of(self.model(), request.options), request.options.picture);
  });
}

/// `_core.Comparison`
class Comparison {
 public:
  Comparison(Handle before, Handle after, bool weights) : before_(std::move(before)), after_(std::move(after)) {
    if (analysis::is_conversion(before_.model(), after_.model())) return;
    diff_ = without_gil([&] { return analysis::diff_models(before_.model(), after_.model(), {weights}); });
    if (diff_->is_undecided()) throw Failure{{ErrorKind::io, exporter::what_was_unread(*diff_)}, ""};
    if (diff_->unread_reason) warn(exporter::what_was_unread(*diff_), "");
  }

  [[nodiscard]] nb::tuple report() const {
    return printed([&](Printed& forms) {
      if (diff_) return forms.write(exporter::DiffReport{before_.model(), after_.model(), *diff_});
      const bool in_order = analysis::is_source_format(before_.model());
      const schema::Model& source = (in_order ? before_ : after_).model();
      const schema::Model& converted = (in_order ? after_ : before_).model();
      const analysis::Conversion conversion = value_of(analysis::compare_conversion(source, converted));
      forms.write(exporter::ConversionReport{source, converted, conversion});
    });
  }

  [[nodiscard]] nb::tuple draw(const nb::kwargs& given) const {
    DrawRequest request = read_request(given);
    if (!diff_ || request.page)
      throw Failure{{ErrorKind::usage, "only the changes between models of one format are drawn, and not as HTML"}, ""};
    request.options.picture.layout.color_by = exporter::ColorBy::change;
    return deliver(request.path, {&before_, &after_}, [&] {
      const exporter::DiffReport changes{before_.model(), after_.model(), *diff_};
      return render(after_, diagram_of(changes, request.options), request.options.picture);
    });
  }

 private:
  Handle before_;
  Handle after_;
  std::optional<analysis::Diff> diff_;  ///< Nothing for a model and its conversion.
};

}  // namespace

void bind_pictures(nb::module_& module, nb::class_<Handle>& model) {
  model.def("draw", draw_model);
  module.def("save_page", [](const nb::bytes& page) {
    const std::string path = value_of(wire::save_temporary({page.c_str(), page.size()}, ".html"));
    return nb::bytes(path.data(), path.size());
  });
  nb::class_<Comparison>{module, "Comparison"}
      .def(nb::init<Handle, Handle, bool>())
      .def("report", &Comparison::report)
      .def("draw", &Comparison::draw);
}

}  // namespace onnxlens::python
