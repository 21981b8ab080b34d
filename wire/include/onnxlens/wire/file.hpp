#pragma once

#include <cstddef>
#include <cstdint>
#include <onnxlens/wire/bytes.hpp>
#include <onnxlens/wire/error.hpp>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace onnxlens::wire {

/// An open file, closed when this goes away.
class File {
 public:
  /// Opens a file, pipe or device for reading. A directory is an error.
  static Result<File> open(const std::string& path);
  static Result<File> standard_input();
  /// If the stream is closed, writing to these fails.
  static File standard_output();
  static File standard_error();
  /// Opens a regular file that, once links are resolved, lies under one of `folders`, which are
  /// real paths. Anything else is refused without being read and without blocking.
  static Result<File> open_under(const std::string& path, std::span<const std::string> folders);
  /// A new file without a name, for reading and writing: in `$TMPDIR` or /tmp, or in memory.
  static Result<File> temporary();
  static Result<File> in_memory();

  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] bool is_regular() const;
  [[nodiscard]] bool is_terminal() const;
  [[nodiscard]] std::uint64_t size() const;
  /// Lets the writer of a pipe run further ahead, if the system allows it.
  void enlarge_pipe() const;

  /// Maps a regular file. Reading the mapping after the file has shrunk raises SIGBUS.
  [[nodiscard]] Result<Bytes> map() const;
  /// Reads some bytes from the current position; 0 means the end.
  [[nodiscard]] Result<std::size_t> read(std::span<std::byte> into) const;
  /// Copies everything from the current position on into memory.
  [[nodiscard]] Result<Bytes> read_all() const;
  [[nodiscard]] Status write(std::string_view bytes) const;
  /// Lets the disk start on what was written, so that a later sync has less to wait for.
  void start_sync() const;
  void copy_permissions(const File& from) const;

  /// What lies between the old end and `offset` becomes a hole. So does what `resize` adds.
  [[nodiscard]] Status write_at(std::uint64_t offset, std::string_view bytes) const;
  [[nodiscard]] Status resize(std::uint64_t length) const;

 private:
  int descriptor_;
};

/// Writes a file whole or not at all. The bytes go to a temporary file, which `commit` renames, so
/// a failure leaves an existing file as it was. `-`, pipes and devices are written directly.
class OutputFile {
 public:
  enum class Sync : std::uint8_t { no, yes };

  static Result<OutputFile> create(const std::string& path);

  OutputFile(OutputFile&& other) noexcept
      : file_(std::move(other.file_)), path_(std::move(other.path_)), temporary_(std::exchange(other.temporary_, {})) {}
  OutputFile& operator=(OutputFile&&) = delete;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] Status write(std::string_view bytes) const { return file_.write(bytes); }
  /// `Sync::yes` waits for the disk, for files that cannot be made again.
  Status commit(Sync sync = Sync::no);

 private:
  OutputFile(File file, std::string path, std::string temporary)
      : file_(std::move(file)), path_(std::move(path)), temporary_(std::move(temporary)) {}

  File file_;
  std::string path_;
  std::string temporary_;
};

/// Removes the temporary files of all unfinished `OutputFile`s. A signal handler may call it.
void remove_temporary_outputs() noexcept;

/// Writes `bytes` through an `OutputFile`.
Status write_file(const std::string& path, std::string_view bytes);

/// Whether `OutputFile` writes this path directly: `-`, a pipe or a device.
bool is_stream(const std::string& path);

/// Whether anything has this name, be it a link that leads nowhere.
bool is_name_taken(const std::string& path);

/// Whether this is a folder, or a link to one.
bool is_folder(const std::string& path);

/// Creates a folder and those above it, unless they exist.
Status make_folders(const std::string& path);

/// Text that changes whenever a regular file is written or replaced. Empty for anything else.
std::string file_state(const std::string& path);

/// Saves `bytes` for a browser in a new, private file, and gives its path. It removes those saved over a day ago.
Result<std::string> save_temporary(std::string_view bytes, std::string_view extension);

/// Creates an empty file, unless the name is taken.
Status claim_name(const std::string& path);

/// The absolute path without links.
Result<std::string> real_path(const std::string& path);

/// The folder part of a path; `.` if it has none.
std::string folder_of(std::string_view path);

/// Whether both paths lead to one existing file.
bool is_same_file(const std::string& a, const std::string& b);

}  // namespace onnxlens::wire
