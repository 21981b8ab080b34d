#include "keywords.hpp"

#include <onnxlens/wire/words.hpp>

namespace onnxlens::python {

void convert(nb::handle value, std::string& target) {
  auto text = nb::borrow(value);
  if (nb::isinstance<nb::str>(text) && !PyUnicode_CheckExact(text.ptr())) text = nb::getattr(text, "_stored", text);
  if (nb::hasattr(text, "__fspath__")) text = from_package("os", "fsencode")(text);
  if (nb::hasattr(text, "__index__")) text = nb::str(text);
  if (nb::isinstance<nb::str>(text)) text = text.attr("encode")("utf-8", "surrogateescape");
  if (!nb::isinstance<nb::bytes>(text)) nb::raise_type_error("%s is not a string", nb::repr(value).c_str());
  const auto bytes = nb::borrow<nb::bytes>(text);
  target.assign(bytes.c_str(), bytes.size());
}

std::string path_of(const std::string& text) {
  if (text.find('\0') != std::string::npos) throw Failure{{ErrorKind::usage, "a path cannot hold a null byte"}, text};
  return text == "-" ? "./-" : text;
}

schema::ElementType element_type_of(nb::handle name) {
  const auto text = converted<std::string>(name);
  if (const std::optional<schema::ElementType> type = schema::element_type_named(text)) return *type;
  throw Failure{{ErrorKind::usage, concat("ONNX has no type ", text)}, ""};
}

Keywords::Keywords(const nb::kwargs& given) { left_.update(given); }

analysis::ShapeOptions Keywords::bindings() {
  analysis::ShapeOptions options;
  read_pairs("dims", options.dims);
  read_pairs("shapes", options.shapes);
  const auto refuse_negative = [](const std::string& name, std::int64_t size) {
    if (size < 0) throw Failure{{ErrorKind::usage, concat(name, " cannot have a size of ", size)}, ""};
  };
  for (const analysis::DimBinding& dim : options.dims) refuse_negative(dim.name, dim.size);
  for (const analysis::ShapeBinding& shape : options.shapes) {
    for (const std::int64_t size : shape.sizes) refuse_negative(shape.input, size);
  }
  return options;
}

std::optional<schema::Profile> Keywords::profile() {
  std::string path;
  read("profile", path);
  if (path.empty()) return std::nullopt;
  path = path_of(path);
  return value_of(without_gil([&] { return schema::open_profile(path); }), path);
}

void Keywords::finish() const {
  if (left_.begin() == left_.end()) return;
  const nb::handle unknown = (*left_.begin()).first;
  const std::vector<std::string> known(known_.begin(), known_.end());
  const std::string_view closest = closest_word(converted<std::string>(unknown), known);
  const std::string advice = closest.empty() ? "" : concat("; did you mean '", closest, "'?");
  nb::raise_type_error("unexpected keyword argument %s%s", nb::repr(unknown).c_str(), advice.c_str());
}

}  // namespace onnxlens::python
