#pragma once

#include <onnxlens/schema/model.hpp>
#include <string>
#include <string_view>

// The files that a model consists of, so that no output replaces one by mistake.
namespace onnxlens::schema {

/// A location without the `./` that it may start with.
inline std::string_view plain_location(std::string_view location) {
  return location.substr(location.starts_with("./") ? 2 : 0);
}

/// Where a location of the model's external data leads; empty if the model has no folder.
std::string data_file_path(const Model& model, std::string_view location);

/// Fails if writing to `path` would replace a file that the model points to, be it read or not.
Status check_spares_data(const Model& model, const std::string& path);

/// Fails if writing to `path` would replace the model or one of its data files.
Status check_spares_model(const Model& model, const std::string& path);

}  // namespace onnxlens::schema
