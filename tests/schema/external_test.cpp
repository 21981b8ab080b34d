#include <sys/stat.h>

#include "support/folder.hpp"
#include "support/models.hpp"

namespace onnxlens::test {
namespace {

std::string model_with_external(std::string_view location, std::uint64_t offset = 0) {
  edit::GraphBuilder graph;
  graph.initializer("w", edit::external_tensor(edit::ElementType::uint8, {4}, location, offset));
  return edit::ModelBuilder{graph}.encoded();
}

Result<wire::Bytes> external_weight(const std::string& path, const schema::OpenOptions& options = {}) {
  return (*schema::onnx::open(path, options)).data(TensorId{0});
}

TEST_CASE("external data is read from under the model's folder, through links that stay in it") {
  const Folder folder;
  folder.write("model/data/w.bin", "..abcd..");
  folder.link("model/link.bin", "data/w.bin");
  for (const char* location : {"data/w.bin", "./data/w.bin", "link.bin"}) {
    const std::string path = folder.write("model/m.onnx", model_with_external(location, 2));
    CHECK(external_weight(path)->text() == "abcd");
    CHECK(external_weight(path, {.map = false})->text() == "abcd");
  }
}

TEST_CASE("a location that leads elsewhere, to a hidden file or to no regular file is refused") {
  const Folder folder;
  const std::string outside = folder.write("model-2/w.bin", "abcd");
  folder.write("model/.hidden", "abcd");
  folder.write("model/data/w.bin", "abcd");
  folder.link("model/out.bin", outside);
  folder.link("model/out", "../model-2");
  REQUIRE(::mkfifo((folder / "model/pipe").c_str(), 0600) == 0);
  const std::vector<std::string> locations{outside,
                                           "../model-2/w.bin",
                                           "data/../data/w.bin",
                                           ".hidden",
                                           "./.hidden",
                                           "out.bin",
                                           "out/w.bin",
                                           "pipe",
                                           "data",
                                           "",
                                           std::string{"data/w.bin"} + '\0'};
  for (const std::string& location : locations) {
    CAPTURE(location);
    const Result<wire::Bytes> data = external_weight(folder.write("model/m.onnx", model_with_external(location)));
    REQUIRE_FALSE(data.ok());
    CHECK(data.error().kind == ErrorKind::refused);
  }
}

TEST_CASE("a Hugging Face cache, which links model and data into one folder of blobs, is read") {
  const Folder folder;
  folder.write("blobs/1", model_with_external("m.data"));
  folder.write("blobs/2", "abcd");
  folder.link("snapshots/main/m.data", "../../blobs/2");
  CHECK(external_weight(folder.link("snapshots/main/m.onnx", "../../blobs/1"))->text() == "abcd");
}

TEST_CASE("a range must lie inside a file that exists") {
  const Folder folder;
  folder.write("w.bin", "abcde");
  const auto read_at = [&](const char* location, std::uint64_t offset) {
    return external_weight(folder.write("m.onnx", model_with_external(location, offset)));
  };
  CHECK(read_at("w.bin", 1)->text() == "bcde");
  CHECK(read_at("w.bin", 2).error().kind == ErrorKind::truncated);
  CHECK(read_at("w.bin", UINT64_MAX - 1).error().kind == ErrorKind::truncated);
  CHECK(read_at("gone.bin", 0).error().message() == "external data gone.bin: cannot open: no such file or directory");
}

TEST_CASE("a buffer reads external data only from a folder that is named, and no model does if that is forbidden") {
  const Folder folder;
  folder.write("w.bin", "abcd");
  const wire::Bytes buffer = wire::Bytes::owning(model_with_external("w.bin"));
  CHECK((*schema::onnx::read(buffer)).data(TensorId{0}).error().kind == ErrorKind::usage);
  CHECK((*schema::onnx::read(buffer, {.data_dir = folder / "."})).data(TensorId{0})->text() == "abcd");
  CHECK(external_weight(folder.write("m.onnx", buffer.text()), {.external_data = false}).error().kind ==
        ErrorKind::usage);
}

}  // namespace
}  // namespace onnxlens::test
