#include "identify.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

namespace onnxlens::schema {
namespace {

using namespace std::string_view_literals;

struct Magic {
  std::size_t offset;
  std::string_view bytes;
  std::string_view verdict;
};

constexpr std::array magics{
    Magic{0, "version https://git-lfs", "is a Git LFS pointer, not the model; fetch the model with `git lfs pull`"},
    Magic{0, "/annex/objects/", "is a git-annex pointer, not the model; fetch the model with `git annex get`"},
    Magic{0, "PK\3\4", "is a zip archive, such as a PyTorch or Keras checkpoint, not an ONNX model"},
    Magic{0, "\x1f\x8b", "is compressed with gzip; unpack it first"},
    Magic{0, "\x28\xb5\x2f\xfd", "is compressed with zstd; unpack it first"},
    Magic{0, "\xfd\x37zXZ", "is compressed with xz; unpack it first"},
    Magic{0, "BZh", "is compressed with bzip2; unpack it first"},
    Magic{257, "ustar", "is a tar archive; unpack it first"},
    Magic{0, "GGUF", "is a GGUF model, not ONNX"},
    Magic{4, "TFL3", "is a TensorFlow Lite model, not ONNX"},
    Magic{4, "ORTM", "is in ONNX Runtime's own .ort format, not ONNX"},
    Magic{0, "\x89HDF", "is an HDF5 file, such as a Keras model, not ONNX"},
    Magic{0, "\x93NUMPY", "is a numpy array, not a model"},
    Magic{0, "\x89PNG", "is a PNG picture, not a model"},
    Magic{0, "\x80\x02\x8a\x0a", "is a pickled PyTorch checkpoint, not an ONNX model"},
    Magic{0, "\x80\x04\x95", "is a Python pickle, not an ONNX model"},
    Magic{0, "\x80\x05\x95", "is a Python pickle, not an ONNX model"},
    Magic{4, "\0\0\0\0{\""sv, "is a safetensors file, which holds weights but no graph"},
};

constexpr std::string_view web_page_verdict = "is an HTML page, not a model; download the raw file";

std::string_view identify_text(std::string_view start) {
  if (start.starts_with("\xef\xbb\xbf")) start.remove_prefix(3);
  const auto is_text = [](unsigned char c) { return c >= ' ' || std::isspace(c) != 0; };
  if (!std::ranges::all_of(start, is_text)) return {};
  std::string text{start.substr(std::min(start.find_first_not_of(" \t\r\n"), start.size()))};
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (text.starts_with('<') && (text.find("<html") != std::string::npos || text.starts_with("<!doctype html"))) {
    return web_page_verdict;
  }
  if (text.find("ir_version") != std::string::npos) return "is a model in text form; save it as binary ONNX";
  if (text.starts_with('<')) return "is XML, not an ONNX model";
  if (text.starts_with('{')) return "is JSON, not an ONNX model";
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
  return is_ascii && start.size() >= 4 ? "is text, not an ONNX model" : "";
}

}  // namespace

std::string_view identify_wrong_file(std::string_view contents) {
  if (contents.empty()) return "is empty";
  for (const Magic& magic : magics) {
    if (contents.size() > magic.offset && contents.substr(magic.offset).starts_with(magic.bytes)) return magic.verdict;
  }
  const std::string_view start = contents.substr(0, 1024);
  if (start.find_first_not_of('\0') == std::string_view::npos)
    return "starts with zero bytes only, like a download that never finished";
  return identify_text(start);
}

bool is_web_page(std::string_view contents) { return identify_wrong_file(contents) == web_page_verdict; }

}  // namespace onnxlens::schema
