#include <onnxlens/schema/own_files.hpp>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/file.hpp>
#include <set>

namespace onnxlens::schema {

std::string data_file_path(const Model& model, std::string_view location) {
  const std::string folder = model.external_files().folder();
  return folder.empty() ? folder : concat(folder, '/', location);
}

Status check_spares_data(const Model& model, const std::string& path) {
  if (wire::is_stream(path) || !wire::is_name_taken(path)) return done;
  std::set<std::string_view> seen;
  for (const TensorId id : model.tensors()) {
    const Tensor tensor = model.tensor(id);
    if (tensor.storage != Storage::external || !seen.insert(tensor.external.location).second) continue;
    if (wire::is_same_file(path, data_file_path(model, tensor.external.location)))
      return Error{ErrorKind::usage, "the output would replace the model's external data"};
  }
  return done;
}

Status check_spares_model(const Model& model, const std::string& path) {
  if (!wire::is_stream(path) && wire::is_same_file(path, model.path()))
    return Error{ErrorKind::usage, "the output would replace the model"};
  return check_spares_data(model, path);
}

}  // namespace onnxlens::schema
