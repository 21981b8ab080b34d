#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <onnxlens/wire/file.hpp>
#include <ostream>
#include <string>

namespace onnxlens::test {

/// A temporary folder that goes away with all that is in it.
class Folder {
 public:
  Folder() { REQUIRE(::mkdtemp(path_.data()) != nullptr); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

  /// Makes the folders on the way too.
  std::string write(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories(wire::folder_of(*this / name));
    REQUIRE(wire::write_file(*this / name, bytes).ok());
    return *this / name;
  }

  std::string link(const std::string& name, const std::string& target) const {
    std::filesystem::create_directories(wire::folder_of(*this / name));
    std::filesystem::create_symlink(target, *this / name);
    return *this / name;
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    return std::string{wire::File::open(*this / name)->read_all()->text()};
  }

  [[nodiscard]] std::ptrdiff_t entries() const { return std::distance(std::filesystem::directory_iterator{path_}, {}); }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "onnxlens-XXXXXX";
};

}  // namespace onnxlens::test
