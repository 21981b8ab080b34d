// Stored tensors, and their elements as buffers that `_arrays.py` turns into arrays.
#include <array>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/export/weight_elements.hpp>
#include <onnxlens/schema/npy.hpp>
#include <onnxlens/schema/own_files.hpp>
#include <onnxlens/schema/weights.hpp>
#include <set>

#include "binding.hpp"

namespace onnxlens::python {
namespace {

struct TensorRef : Handle {
  TensorId id;

  [[nodiscard]] schema::Tensor stored() const { return model().tensor(id); }
  [[nodiscard]] std::string_view label() const {
    return is_weight(model(), id) ? weight_name(model(), describe_weight(model(), id)) : model().tensor_name(id);
  }
};

/// Whoever holds a view of it keeps the mapping alive.
struct Buffer {
  wire::Bytes bytes;
};

int lend_buffer(PyObject* self, Py_buffer* view, int flags) {
  static constexpr std::byte nothing{};
  const wire::ByteSpan span = nb::inst_ptr<Buffer>(self)->bytes.span();
  // The view is read-only; the C function merely lacks a const.
  auto* const start = const_cast<std::byte*>(span.empty() ? &nothing : span.data());
  return PyBuffer_FillInfo(view, self, start, std::ssize(span), 1, flags);
}

/// The name of a dtype, and the elements as that. numpy has nothing smaller than a byte, so such elements are widened.
nb::tuple elements_of(const TensorRef& self) {
  const exporter::WeightElements elements =
      value_of(without_gil([&] { return exporter::read_weight_elements(self.model(), self.id); }), self.name());
  const schema::ElementType type = elements.tensor.type;
  if (elements.are_strings()) return nb::make_tuple("object", list_of(elements.strings, text_or_bytes));
  if (traits(type).bits < 8) {
    std::string wide = without_gil([&] { return exporter::widened(type, elements.numbers.span(), elements.count); });
    return nb::make_tuple(text_of(traits(schema::npy::storable_type(type)).dtype),
                          Buffer{wire::Bytes::owning(std::move(wide))});
  }
  constexpr std::size_t worth_reading_ahead = 1 << 20;
  if (elements.numbers.size() >= worth_reading_ahead) elements.numbers.will_scan();
  return nb::make_tuple(text_of(traits(type).dtype), Buffer{elements.numbers});
}

nb::str tensor_repr(const TensorRef& self) {
  const schema::Tensor tensor = self.stored();
  const std::string_view name = self.label();
  return text_of(concat("<Tensor ", exporter::printable(name), name.empty() ? "" : ": ",
                        exporter::element_name(tensor.type), ' ', exporter::sizes_text(tensor.dims), '>'));
}

nb::dict weights_of(const Handle& self) {
  nb::dict tensors;
  for (const TensorId id : schema::weight_ids(self.model())) {
    const TensorRef tensor{self, id};
    const nb::str name = text_of(tensor.label());
    // The main graph comes first, and a body may use one of its names again.
    if (!tensors.contains(name)) tensors[name] = tensor;
  }
  return tensors;
}

/// The paths of the files that hold these tensors, as far as the model may read them.
template <class Ids>
nb::list data_files_of(const schema::Model& model, const Ids& ids) {
  std::set<std::string_view> seen;
  nb::list paths;
  for (const TensorId id : ids) {
    if (!exists(id)) continue;
    const schema::Tensor tensor = model.tensor(id);
    if (tensor.storage != schema::Storage::external || !seen.insert(tensor.external.location).second) continue;
    if (!model.external_files().size(tensor.external.location)) continue;
    const std::string path = data_file_path(model, tensor.external.location);
    paths.append(nb::bytes(path.data(), path.size()));
  }
  return paths;
}

nb::list data_files_of_tensor(const TensorRef& self) {
  const schema::Tensor tensor = self.stored();
  if (tensor.storage == schema::Storage::sparse)
    return data_files_of(self.model(), std::array{tensor.values, tensor.indices});
  return data_files_of(self.model(), std::array{self.id});
}

nb::object type_facts(const std::string& name) {
  const std::optional<schema::ElementType> type = schema::element_type_named(name);
  if (!type) return nb::none();
  return nb::make_tuple(text_of(traits(*type).onnx_name), traits(*type).bits);
}

}  // namespace

nb::object wrap_tensor(const Handle& owner, TensorId id) { return nb::cast(TensorRef{owner, id}); }

void bind_tensors(nb::module_& module, nb::class_<Handle>& model) {
  const std::array<PyType_Slot, 2> slots{{{Py_bf_getbuffer, reinterpret_cast<void*>(lend_buffer)}, {0, nullptr}}};
  const nb::class_<Buffer> buffer{module, "_Buffer", nb::type_slots(slots.data())};

  nb::class_<TensorRef>{module, "Tensor", "A tensor that the model stores. Only `numpy` reads its elements."}
      .def_prop_ro("name", [](const TensorRef& self) { return text_of(self.label()); })
      .def_prop_ro("dtype",
                   [](const TensorRef& self) {
                     return from_package("onnxlens._records", "DType")(text_of(traits(self.stored().type).dtype));
                   })
      .def_prop_ro("shape",
                   [](const TensorRef& self) {
                     return nb::tuple(list_of(self.stored().dims, [](std::int64_t size) { return size; }));
                   })
      .def_prop_ro("nbytes", [](const TensorRef& self) { return describe_weight(self.model(), self.id).bytes; })
      .def_prop_ro("location",
                   [](const TensorRef& self) {
                     const schema::Tensor tensor = self.stored();
                     if (tensor.storage != schema::Storage::external) return nb::none();
                     return nb::object{text_of(tensor.external.location)};
                   })
      .def("numpy", [](nb::handle self) { return from_package("onnxlens._arrays", "array_of")(self); })
      .def(
          "__array__",
          [](nb::handle self, nb::handle dtype, nb::handle copy) {
            return from_package("onnxlens._arrays", "array_of")(self, dtype, copy);
          },
          nb::arg("dtype") = nb::none(), nb::arg("copy") = nb::none())
      .def_prop_ro("_stamp", [](const TensorRef& self) { return self.opened->stamp; })
      .def("_data_files", data_files_of_tensor)
      .def("_elements", elements_of)
      .def("__repr__", tensor_repr);

  model.def("tensors", weights_of);
  model.def("data_files", [](const Handle& self) { return data_files_of(self.model(), self.model().tensors()); });
  module.def("type_facts", type_facts);
}

}  // namespace onnxlens::python
