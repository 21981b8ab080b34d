#include "system.hpp"

#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace onnxlens::wire {

Error system_error(std::string_view job) {
  std::string reason = std::generic_category().message(errno);
  reason[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(reason[0])));
  return {ErrorKind::io, "cannot " + std::string{job} + ": " + reason};
}

std::string_view variable(const char* name) {
  const char* const text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets one.
  return text == nullptr ? "" : text;
}

std::string temporary_folder() { return std::string{variable("TMPDIR").empty() ? "/tmp" : variable("TMPDIR")}; }

}  // namespace onnxlens::wire
