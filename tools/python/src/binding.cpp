#include "binding.hpp"

#include <onnxlens/export/messages.hpp>
#include <onnxlens/export/text.hpp>

namespace onnxlens::python {
namespace {

const char* name_of_kind(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::truncated: return "truncated";
    case ErrorKind::malformed: return "malformed";
    case ErrorKind::wrong_format: return "wrong_format";
    case ErrorKind::io: return "io";
    case ErrorKind::refused: return "refused";
    case ErrorKind::limit: return "limit";
    case ErrorKind::usage: return "usage";
    case ErrorKind::failed: break;
  }
  return "failed";
}

nb::str line_about(std::string_view file, std::string_view message) {
  return text_of(concat(exporter::printable(file), file.empty() ? "" : ": ", exporter::message_line(message)));
}

void raise_failure(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Failure& failure) {
    const Error& error = failure.error;
    const nb::object raised = from_package("onnxlens._errors", "error_of_kind")(
        name_of_kind(error.kind), line_about(failure.file, error.message()), error.offset, text_of(error.path));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

}  // namespace

nb::str text_of(std::string_view bytes) {
  nb::object text = text_or_bytes(bytes);
  if (!nb::isinstance<nb::str>(text)) text = from_package("onnxlens._records", "escaped")(text);
  return nb::steal<nb::str>(text.release());
}

nb::object text_or_bytes(std::string_view bytes) {
  if (PyObject* const text = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), nullptr)) return nb::steal(text);
  PyErr_Clear();
  return nb::bytes(bytes.data(), bytes.size());
}

nb::dict dict_of(std::span<const schema::Property> properties) {
  nb::dict entries;
  for (const schema::Property& each : properties) entries[text_of(each.key)] = text_of(each.value);
  return entries;
}

wire::Bytes bytes_of(nb::handle object) {
  auto bytes = nb::cast<nb::bytes>(object);
  const wire::ByteSpan span = wire::as_bytes({bytes.c_str(), bytes.size()});
  const auto let_go = [](PyObject* held) {
    const nb::gil_scoped_acquire acquired;
    Py_DECREF(held);
  };
  return {span, std::shared_ptr<PyObject>{bytes.release().ptr(), let_go}};
}

void warn(std::string_view note, std::string_view file) {
  from_package("onnxlens._errors", "warn")(line_about(file, note));
}

void bind_errors() { nb::register_exception_translator(raise_failure); }

}  // namespace onnxlens::python
