#include <onnxlens/wire/error.hpp>

namespace onnxlens {

std::string Error::message() const {
  std::string line = cause;
  if (offset) line += " at byte " + std::to_string(*offset);
  if (!path.empty()) line += " in " + path;
  if (!detail.empty()) line += " (" + detail + ")";
  return line;
}

}  // namespace onnxlens
