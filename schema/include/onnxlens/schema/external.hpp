#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <onnxlens/schema/options.hpp>
#include <onnxlens/schema/tensor.hpp>
#include <onnxlens/wire/bytes.hpp>
#include <onnxlens/wire/error.hpp>
#include <onnxlens/wire/file.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace onnxlens::schema {

/// The one way to the files that a model points to.
///
/// A file is opened only if its location is a relative path with no part that starts with a dot (a
/// leading `./` aside) and, once links are resolved, it is a regular file under the model's folder
/// or under the folder that the model's own link leads to. `ErrorKind::io` means that it is missing
/// or unreadable, `refused` that it breaks this rule, and `usage` that the options forbid a look.
class ExternalFiles {
 public:
  /// `model_path` is empty for a pipe or a buffer.
  ExternalFiles(std::string model_path, const OpenOptions& options);

  /// The folder that locations start from; empty if there is none.
  [[nodiscard]] std::string folder() const;

  /// The size of the file. It is not mapped or read.
  Result<std::uint64_t> size(std::string_view location) const;
  /// The length of a range, if it lies inside its file. The file is not mapped or read.
  Result<std::uint64_t> length(const ExternalRange& range) const;
  Result<wire::Bytes> bytes(const ExternalRange& range) const;

 private:
  struct Entry {
    Result<std::uint64_t> size;
    std::optional<wire::Bytes> bytes{};
  };

  Result<wire::File> open(std::string_view location) const;
  Entry& entry(std::string_view location) const;

  std::string model_path_;
  OpenOptions options_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace onnxlens::schema
