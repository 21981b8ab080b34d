// Files that a browser opens after the command has ended.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>
#include <ctime>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/file.hpp>
#include <onnxlens/wire/folder.hpp>

#include "system.hpp"

namespace onnxlens::wire {
namespace {

/// A browser in a Snap has a /tmp of its own. It may read the home folder, but not what is hidden there.
std::string folder_for_browser() {
  const std::string_view home = variable("HOME");
  if (home.empty() || !is_folder(concat(home, "/snap"))) return temporary_folder();
  std::string folder = concat(home, "/onnxlens-pages");
  ::mkdir(folder.c_str(), 0700);
  return is_folder(folder) ? folder : temporary_folder();
}

/// After it, a name has the time of saving in seconds, a dash and random letters.
constexpr std::string_view saved_prefix = "onnxlens-saved-";

void remove_saved_before(const std::string& folder, std::time_t time) {
  constexpr std::time_t earliest = 1'000'000'000;  // A smaller number is someone's own name for a file.
  for (const std::string& name : names_in_folder(folder)) {
    if (!name.starts_with(saved_prefix)) continue;
    std::time_t saved = 0;
    std::from_chars(name.data() + saved_prefix.size(), name.data() + name.size(), saved);
    if (earliest < saved && saved < time) ::unlink(concat(folder, '/', name).c_str());
  }
}

}  // namespace

Result<std::string> save_temporary(std::string_view bytes, std::string_view extension) {
  constexpr std::time_t day = 86'400;
  const std::time_t now = std::time(nullptr);
  const std::string folder = folder_for_browser();
  remove_saved_before(folder, now - day);
  std::string path = concat(folder, '/', saved_prefix, now, "-XXXXXX", extension);
  const File file{::mkostemps(path.data(), static_cast<int>(extension.size()), O_CLOEXEC)};
  if (file.descriptor() < 0) return system_error(concat("create ", path));
  if (const Status written = file.write(bytes); !written) return written.error();
  return real_path(path);
}

}  // namespace onnxlens::wire
