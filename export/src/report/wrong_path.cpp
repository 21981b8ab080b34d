// Guesses at what a user meant by a path that leads to no model.
#include <algorithm>
#include <onnxlens/export/messages.hpp>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/file.hpp>
#include <onnxlens/wire/folder.hpp>
#include <onnxlens/wire/words.hpp>

namespace onnxlens::exporter {
namespace {

std::vector<std::string> models_in_folder(const std::string& folder) {
  constexpr std::size_t most_entries = 2000;
  std::vector<std::string> names = wire::names_in_folder(folder, most_entries);
  std::erase_if(names, [](const std::string& name) {
    const std::string lower = lower_case(name);
    return !lower.ends_with(".onnx") && !lower.ends_with(".xml");
  });
  return names;
}

std::string guess_for_folder(const std::string& path) {
  constexpr std::size_t most = 3;
  std::vector<std::string> models = models_in_folder(path);
  if (models.empty()) return {};
  const bool has_more = models.size() > most;
  if (has_more) models.resize(most);
  return concat("it holds ", join(models, ", "), has_more ? " and more" : "");
}

std::string guess_for_missing(const std::string& path) {
  if (path.starts_with("https://") || path.starts_with("http://"))
    return "onnxlens does not download; save the file, or pipe it in";
  if (path.starts_with("~/")) return "only a shell expands ~, and not inside quotes";
  const std::size_t name_start = path.rfind('/') + 1;
  const std::string name = path.substr(name_start);
  const std::vector<std::string> models = models_in_folder(wire::folder_of(path));
  std::vector<std::string> lower(models.size());
  std::ranges::transform(models, lower.begin(), lower_case);
  auto found = std::ranges::find(lower, lower_case(name) + ".onnx");
  if (found == lower.end()) found = std::ranges::find(lower, closest_word(name, lower));
  if (found == lower.end()) return {};
  return concat("did you mean ", path.substr(0, name_start), models[found - lower.begin()], '?');
}

std::string guess_for_other_bytes(const std::string& path) {
  if (path.ends_with(".data") || path.ends_with("_data")) {
    const std::string model = path.substr(0, path.size() - 5);
    if (wire::is_name_taken(model)) return concat("it seems to hold the weights of ", model, ", so open that");
  }
  return path.ends_with(".pb") ? "a .pb file is often a TensorFlow model or a single tensor" : "";
}

std::string guess_for(ErrorKind kind, const std::string& path) {
  if (wire::is_folder(path)) return guess_for_folder(path);
  if (kind == ErrorKind::malformed || kind == ErrorKind::truncated || kind == ErrorKind::wrong_format)
    return guess_for_other_bytes(path);
  if (kind != ErrorKind::io || path == "-") return {};
  if (!wire::is_name_taken(path)) return guess_for_missing(path);
  return wire::real_path(path) ? "" : "it is a link that leads nowhere";
}

}  // namespace

Error with_guess_at_path(Error error, const std::string& path) {
  if (const std::string guess = guess_for(error.kind, path); !guess.empty())
    append(error.detail, error.detail.empty() ? "" : "; ", guess);
  return error;
}

}  // namespace onnxlens::exporter
