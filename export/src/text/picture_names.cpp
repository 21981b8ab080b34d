#include <algorithm>
#include <map>
#include <onnxlens/export/names.hpp>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/file.hpp>
#include <set>

namespace onnxlens::exporter {
namespace {

struct PictureName {
  std::string folders;  ///< The real path of those that are not yet in `name`.
  std::string file;
  std::string name;

  bool take_folder() {
    const std::size_t slash = folders.rfind('/');
    if (slash == std::string::npos) return false;
    if (slash + 1 < folders.size()) name = concat(folders.substr(slash + 1), '-', name);
    folders.resize(slash);
    return true;
  }
};

PictureName plain_picture_name(const std::string& path) {
  const Result<std::string> folder = wire::real_path(wire::folder_of(path));
  const std::string file = path.substr(path.rfind('/') + 1);
  const std::size_t dot = file.rfind('.');
  return {folder ? *folder : concat('/', wire::folder_of(path)), file, dot == 0 ? file : file.substr(0, dot)};
}

template <class Key>
std::vector<PictureName*> clashing(std::vector<PictureName>& names, Key key) {
  std::map<std::string, std::size_t> uses;
  for (const PictureName& each : names) ++uses[key(each)];
  std::vector<PictureName*> found;
  for (PictureName& each : names) {
    if (uses[key(each)] > 1) found.push_back(&each);
  }
  return found;
}

void tell_apart(std::vector<PictureName>& names) {
  for (PictureName* each : clashing(names, [](const auto& one) { return concat(one.folders, '/', one.name); }))
    each->name = each->file;
  for (bool changed = true; changed;) {
    changed = false;
    for (PictureName* each : clashing(names, [](const auto& one) { return one.name; })) changed |= each->take_folder();
  }
  // a/b-c and a-b/c still agree.
  std::set<std::string> taken;
  for (PictureName& each : names) {
    while (!taken.insert(each.name).second) each.name += '_';
  }
}

}  // namespace

std::vector<std::string> picture_names(std::span<const std::string> paths) {
  std::vector<PictureName> names;
  std::vector<std::size_t> firsts;
  std::set<std::string> seen;
  for (std::size_t at = 0; at < paths.size(); ++at) {
    PictureName name = plain_picture_name(paths[at]);
    if (!seen.insert(concat(name.folders, '/', name.file)).second) continue;
    names.push_back(std::move(name));
    firsts.push_back(at);
  }
  tell_apart(names);
  std::vector<std::string> result(paths.size());
  for (std::size_t at = 0; at < names.size(); ++at) result[firsts[at]] = names[at].name.empty() ? "_" : names[at].name;
  return result;
}

}  // namespace onnxlens::exporter
