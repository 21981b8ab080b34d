#include "target.hpp"

#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <onnxlens/schema/onnx.hpp>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/file.hpp>

namespace onnxlens::fuzz {
namespace {

namespace fs = std::filesystem;

class ScratchFolder {
 public:
  ScratchFolder() : root_(fs::temp_directory_path() / "onnxlens-fuzz-XXXXXX") {
    require(::mkdtemp(root_.data()) != nullptr, "a scratch folder can be made");
    models_ = root_ + "/models";
    fs::create_directories(models_ + "/sub");
    std::string secrets;
    while (secrets.size() < 4096) secrets += secret;
    fill(root_ + "/secret.bin", secrets);
    fill(models_ + "/.hidden", secrets);
    fill(models_ + "/weights.bin", std::string(1 << 16, '\0'));
    fill(models_ + "/sub/weights.bin", std::string(64, '\1'));
    fs::create_symlink("../secret.bin", models_ + "/link.bin");
    fs::create_directory_symlink("..", models_ + "/up");
    ::mkfifo((models_ + "/fifo").c_str(), 0600);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { fs::remove_all(root_); }

  [[nodiscard]] const std::string& models() const { return models_; }

 private:
  static void fill(const std::string& path, std::string_view bytes) {
    require(wire::write_file(path, bytes).ok(), "a scratch file can be written");
  }

  std::string root_;
  std::string models_;
};

[[noreturn]] void report(std::string_view what, std::string_view evidence) {
  const std::string line = concat("FINDING: it does not hold that ", what, '\n', evidence, '\n');
  std::fwrite(line.data(), 1, line.size(), stderr);
  std::abort();
}

std::string_view around(std::string_view text, std::size_t at) {
  return text.substr(at - std::min<std::size_t>(at, 150), 300);
}

}  // namespace

void require(bool holds, std::string_view what) {
  if (!holds) report(what, {});
}

void require_same(std::string_view first, std::string_view second, std::string_view what) {
  if (first == second) return;
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
  report(what, concat(around(first, at), "\n  against\n", around(second, at)));
}

void require_json(std::string_view text) {
  rapidjson::MemoryStream stream{text.data(), text.size()};
  rapidjson::BaseReaderHandler<> ignore;
  constexpr unsigned flags = rapidjson::kParseValidateEncodingFlag | rapidjson::kParseNumbersAsStringsFlag;
  const rapidjson::ParseResult result = rapidjson::Reader{}.Parse<flags>(stream, ignore);
  if (result.IsError()) report("the JSON is well formed", around(text, result.Offset()));
}

void require_printable(std::string_view text) {
  for (rapidjson::MemoryStream stream{text.data(), text.size()}; stream.Tell() < text.size();) {
    unsigned point = 0;
    const std::size_t at = stream.Tell();
    const bool is_utf8 = rapidjson::UTF8<>::Decode(stream, &point);
    const bool is_control = (point < ' ' && point != '\n' && point != '\t') || (point >= 0x7f && point < 0xa0);
    if (!is_utf8 || is_control) report("the text is printable", around(text, at));
  }
}

wire::ByteSource pipe_of(std::string_view bytes) {
  return [bytes, random = Random{bytes}](std::span<std::byte> into) mutable -> Result<std::size_t> {
    const std::size_t most = std::min(into.size(), random.one_of<std::size_t>({1, 2, 9, 100, 2000}));
    const std::size_t count = bytes.copy(reinterpret_cast<char*>(into.data()), most);
    bytes.remove_prefix(count);
    return count;
  };
}

const std::string& model_folder() {
  static const ScratchFolder folder;
  return folder.models();
}

std::optional<schema::Model> open_model(std::string_view input) {
  // With these limits, what is slow under the sanitizers is slow because of a fault.
  const schema::OpenOptions options{.limits = {.max_nodes = 20'000}, .partial = true, .data_dir = model_folder()};
  Result<schema::Model> model = schema::onnx::read(wire::Bytes::borrowing(wire::as_bytes(input)), options);
  return model ? std::optional{*std::move(model)} : std::nullopt;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  run({reinterpret_cast<const char*>(data), size});
  return 0;
}

}  // namespace onnxlens::fuzz
