#include <fcntl.h>
#include <sys/stat.h>

#include <onnxlens/wire/file.hpp>

#include "support/folder.hpp"

namespace onnxlens::wire {
namespace {

TEST_CASE("mapping and reading give the same bytes, which outlive the file's handle") {
  const test::Folder folder;
  for (const std::size_t size : {0, 1, 4096, 200'001}) {
    const std::string contents(size, 'x');
    const std::string path = folder.write("f", contents);
    const Bytes mapped = *File::open(path)->map();
    mapped.done_with(mapped.span());
    CHECK(mapped.text() == contents);
    CHECK(folder.read("f") == contents);
  }
}

TEST_CASE("a file that cannot be opened says why") {
  const test::Folder folder;
  CHECK(File::open(folder / "none").error().message() == "cannot open: no such file or directory");
  CHECK(File::open(folder / ".").error().message() == "is a directory, not a file");
  CHECK(write_file(folder / "none/f", "x").error().kind == ErrorKind::io);
}

TEST_CASE("an output replaces the old file only when it is committed, and leaves nothing else") {
  const test::Folder folder;
  const std::string path = folder.write("out", "old");
  REQUIRE(::chmod(path.c_str(), 0640) == 0);
  for (const bool commits : {false, true}) {
    {
      Result<OutputFile> output = OutputFile::create(path);
      REQUIRE(output->write("new").ok());
      CHECK(folder.read("out") == "old");
      if (commits) REQUIRE(output->commit(OutputFile::Sync::yes).ok());
    }
    CHECK(folder.read("out") == (commits ? "new" : "old"));
    CHECK(folder.entries() == 1);
  }
  CHECK(std::filesystem::status(path).permissions() == std::filesystem::perms{0640});
}

TEST_CASE("an output goes through a link and into a pipe, and replaces neither") {
  const test::Folder folder;
  folder.write("target", "old");
  REQUIRE(write_file(folder.link("link", "target"), "new").ok());
  CHECK(std::filesystem::is_symlink(folder / "link"));
  CHECK(folder.read("target") == "new");
  CHECK(is_same_file(folder / "link", folder / "target"));

  REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
  const File reading_end{::open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK)};
  REQUIRE(write_file(folder / "pipe", "through").ok());
  CHECK(reading_end.read_all()->text() == "through");
}

TEST_CASE("the folder of a path") {
  CHECK(folder_of("m.onnx") == ".");
  CHECK(folder_of("/m.onnx") == "/");
  CHECK(folder_of("a/b/m.onnx") == "a/b");
}

}  // namespace
}  // namespace onnxlens::wire
