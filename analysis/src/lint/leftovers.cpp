#include "leftovers.hpp"

#include <algorithm>
#include <map>
#include <onnxlens/schema/own_files.hpp>
#include <onnxlens/wire/checked.hpp>

namespace onnxlens::analysis::lints {
namespace {

/// Writers start a tensor at a multiple of a page or of 64 KiB, so that it can be mapped.
bool is_padding(std::uint64_t start, std::uint64_t end) {
  const std::uint64_t alignment = std::min<std::uint64_t>(end & (~end + 1), 64 << 10);
  return end - start < alignment;
}

bool is_path_character(char c) {
  return static_cast<unsigned char>(c) > ' ' && std::string_view{"\"'`,;()[]{}<>=|"}.find(c) == std::string_view::npos;
}

/// Scopes such as "/encoder/layer.0/Add" start with a slash too, so it takes a known root or a file's extension.
bool is_local_path(std::string_view word) {
  const bool has_drive = word.size() > 3 && (word[0] | 0x20) >= 'a' && (word[0] | 0x20) <= 'z' && word[1] == ':' &&
                         (word[2] == '\\' || (word[2] == '/' && word[3] != '/'));
  if (has_drive || word.starts_with("file:///")) return true;
  if (!word.starts_with('/') || word.starts_with("//")) return false;
  for (const char* root : {"/home/", "/Users/", "/root/", "/tmp/", "/mnt/", "/media/", "/opt/", "/usr/", "/var/",
                           "/srv/", "/scratch/", "/workspace/", "/content/", "/kaggle/", "/Volumes/"}) {
    if (word.starts_with(root)) return true;
  }
  word = word.substr(0, word.find(':'));  // A line number may follow.
  for (const char* extension : {".py", ".ipynb", ".pt", ".pth", ".ckpt", ".safetensors", ".bin", ".onnx", ".pb", ".h5",
                                ".tflite", ".yaml", ".yml", ".json", ".txt", ".csv"}) {
    if (word.ends_with(extension)) return word.rfind('/') != 0;
  }
  return false;
}

}  // namespace

std::vector<std::pair<std::string_view, std::uint64_t>> find_unclaimed_bytes(const schema::Model& model) {
  std::map<std::string_view, std::vector<std::pair<std::uint64_t, std::uint64_t>>> files;
  for (const TensorId id : model.tensors()) {
    const schema::Tensor tensor = model.tensor(id);
    if (tensor.storage != schema::Storage::external) continue;
    const schema::ExternalRange& range = tensor.external;
    const std::uint64_t length = range.length.value_or(tensor.bytes().value_or(UINT64_MAX));
    files[schema::plain_location(range.location)].emplace_back(range.offset,
                                                               wire::saturating_add(range.offset, length));
  }
  std::vector<std::pair<std::string_view, std::uint64_t>> unclaimed;
  int failures_left = 1000;  // Each look costs system calls.
  for (auto& [location, ranges] : files) {
    const Result<std::uint64_t> size = model.external_files().size(location);
    if (!size && --failures_left == 0) break;
    if (!size) continue;
    ranges.emplace_back(*size, *size);
    std::ranges::sort(ranges);
    std::uint64_t covered = 0;
    std::uint64_t gaps = 0;
    for (const auto& [start, end] : ranges) {
      if (covered < start && start <= *size && (start == *size || !is_padding(covered, start))) gaps += start - covered;
      covered = std::max(covered, end);
    }
    unclaimed.emplace_back(location, gaps);
  }
  return unclaimed;
}

std::string_view first_local_path(std::string_view text) {
  for (std::size_t at = text.find_first_of("/\\"); at != std::string_view::npos; at = text.find_first_of("/\\", at)) {
    std::size_t start = at;
    while (start > 0 && is_path_character(text[start - 1])) --start;
    while (at < text.size() && is_path_character(text[at])) ++at;
    if (const std::string_view word = text.substr(start, at - start); is_local_path(word)) return word;
  }
  return {};
}

}  // namespace onnxlens::analysis::lints
