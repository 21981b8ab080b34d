#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <memory>
#include <onnxlens/export/output.hpp>
#include <onnxlens/schema/model.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What the parts of `onnxlens._core` share. The package around it gives the signatures that users see.
namespace onnxlens::python {

namespace nb = nanobind;

/// An open model. It holds Python objects, so its last owner must have the GIL.
struct Opened {
  schema::Model model;
  std::string name;                    ///< For messages: the path as the user gave it.
  nb::object stamp;                    ///< An `onnxlens._stamp.Stamp`.
  std::vector<nb::object> op_names{};  ///< One for each operator, so that its nodes share the string.

  /// A walk asks for several parts of one node in a row. The GIL guards these two.
  mutable NodeId decoded_id = no<NodeId>;
  mutable schema::Node decoded{};
};

/// `_core.Model`
struct Handle {
  std::shared_ptr<const Opened> opened;

  [[nodiscard]] const schema::Model& model() const { return opened->model; }
  [[nodiscard]] const std::string& name() const { return opened->name; }
};

/// Becomes an `onnxlens.Error`. It may be thrown without the GIL.
struct Failure {
  Error error;
  std::string file;
};

template <class T>
T value_of(Result<T> result, std::string_view file = {}) {
  if (!result) throw Failure{result.error(), std::string{file}};
  return *std::move(result);
}

/// `job` must touch no Python object.
template <class Job>
auto without_gil(Job job) {
  const nb::gil_scoped_release released;
  return job();
}

/// Bytes that are not UTF-8 become `\xNN`, as in JSON, in a string that remembers them for `convert`.
nb::str text_of(std::string_view bytes);
/// For data that may be binary: `str` if it is UTF-8, else `bytes`.
nb::object text_or_bytes(std::string_view bytes);
nb::dict dict_of(std::span<const schema::Property> properties);
/// Shares the memory of a `bytes` object.
wire::Bytes bytes_of(nb::handle object);
/// Issues an `onnxlens.Note`.
void warn(std::string_view note, std::string_view file);

template <class Range, class Convert>
nb::list list_of(const Range& items, Convert convert) {
  auto list = nb::steal<nb::list>(PyList_New(static_cast<Py_ssize_t>(items.size())));
  if (!list.is_valid()) throw nb::python_error{};
  Py_ssize_t at = 0;
  for (const auto& item : items) PyList_SET_ITEM(list.ptr(), at++, nb::cast(convert(item)).release().ptr());
  return list;
}

/// What the command prints with and without `--json`.
struct Printed {
  exporter::Output json;
  exporter::Output text;

  template <class Report>
  void write(const Report& report) {
    report.write_json(json);
    report.write_text(text);
  }
};

/// Runs `write` without the GIL, and gives the JSON and the text.
template <class Write>
nb::tuple printed(Write write) {
  Printed forms;
  without_gil([&] { write(forms); });
  return nb::make_tuple(text_of(forms.json.take()), text_of(forms.text.take()));
}

/// The function `name` of one of the package's modules.
inline nb::object from_package(const char* module, const char* name) { return nb::module_::import_(module).attr(name); }

nb::object wrap_tensor(const Handle& owner, TensorId id);

void bind_errors();
void bind_graphs(nb::module_& module, nb::class_<Handle>& model);
void bind_tensors(nb::module_& module, nb::class_<Handle>& model);
void bind_reports(nb::class_<Handle>& model);
void bind_pictures(nb::module_& module, nb::class_<Handle>& model);
void bind_plans(nb::module_& module);
void bind_builder(nb::module_& module);

}  // namespace onnxlens::python
