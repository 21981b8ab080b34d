// Opening, reading and writing a `File`.
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <onnxlens/wire/copy_hints.hpp>
#include <onnxlens/wire/file.hpp>

#include "system.hpp"

namespace onnxlens::wire {
namespace {

struct stat status_of(const File& file) {
  struct stat status {};
  ::fstat(file.descriptor(), &status);
  return status;
}

/// Opens a real path one part at a time, so that no part can be swapped for a link meanwhile.
Result<File> open_without_links(const std::string& path) {
  File folder{::open("/", O_PATH | O_CLOEXEC)};
  std::size_t start = 1;
  for (std::size_t slash = 0; (slash = path.find('/', start)) != std::string::npos; start = slash + 1) {
    const std::string part = path.substr(start, slash - start);
    File inner{::openat(folder.descriptor(), part.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
    if (inner.descriptor() < 0) return system_error("open");
    folder = std::move(inner);
  }
  // Merely opening a device can have effects, so its kind is tested before as well as after.
  const char* const name = path.c_str() + start;
  const Error not_regular{ErrorKind::refused, "is not a regular file"};
  struct stat status {};
  if (::fstatat(folder.descriptor(), name, &status, AT_SYMLINK_NOFOLLOW) != 0) return system_error("open");
  if (!S_ISREG(status.st_mode)) return not_regular;
  File file{::openat(folder.descriptor(), name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)};
  if (file.descriptor() < 0) return system_error("open");
  if (!file.is_regular()) return not_regular;
  return file;
}

/// After a failed read or write. A pipe from a parent such as Node.js may be set not to block.
bool may_try_again(const File& file, short event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd wanted{file.descriptor(), event, 0};
  return ::poll(&wanted, 1, -1) >= 0 || errno == EINTR;
}

Result<File> duplicate(int descriptor) {
  File file{::fcntl(descriptor, F_DUPFD_CLOEXEC, 0)};
  if (file.descriptor() < 0) return system_error("open");
  return file;
}

}  // namespace

void will_write(const File& file, std::uint64_t bytes) {
  if (file.is_regular() && file.size() == 0)
    ::fallocate(file.descriptor(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes));
}

Result<File> File::open(const std::string& path) {
  File file{::open(path.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC)};
  if (file.descriptor() < 0) return system_error("open");
  if (S_ISDIR(status_of(file).st_mode)) return Error{ErrorKind::wrong_format, "is a directory, not a file"};
  return file;
}

Result<File> File::standard_input() { return duplicate(STDIN_FILENO); }

File File::standard_output() { return File{::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)}; }
File File::standard_error() { return File{::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)}; }

Result<File> File::open_under(const std::string& path, std::span<const std::string> folders) {
  const Result<std::string> real = real_path(path);
  if (!real) return real.error();
  const auto holds = [&](const std::string& folder) {
    return real->starts_with(folder == "/" ? folder : folder + "/");
  };
  if (std::ranges::none_of(folders, holds)) return Error{ErrorKind::refused, "leads out of the model's folder"};
  return open_without_links(*real);
}

Result<File> File::temporary() {
  std::string path = temporary_folder() + "/onnxlens-XXXXXX";
  File file{::mkostemp(path.data(), O_CLOEXEC)};
  if (file.descriptor() < 0) return system_error("create");
  ::unlink(path.c_str());
  return file;
}

Result<File> File::in_memory() {
  File file{::memfd_create("onnxlens", MFD_CLOEXEC)};
  if (file.descriptor() < 0) return system_error("reserve memory");
  return file;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool File::is_regular() const { return S_ISREG(status_of(*this).st_mode); }

bool File::is_terminal() const { return ::isatty(descriptor_) != 0; }

void File::enlarge_pipe() const { ::fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20); }

std::uint64_t File::size() const { return static_cast<std::uint64_t>(status_of(*this).st_size); }

Result<std::size_t> File::read(std::span<std::byte> into) const {
  for (;;) {
    const ssize_t count = ::read(descriptor_, into.data(), into.size());
    if (count >= 0) return static_cast<std::size_t>(count);
    if (!may_try_again(*this, POLLIN)) return system_error("read");
  }
}

Result<Bytes> File::read_all() const {
  std::string buffer(std::max<std::size_t>(size() + 1, 1 << 16), '\0');
  for (std::size_t filled = 0;;) {
    if (filled == buffer.size()) buffer.resize(2 * filled);
    const Result<std::size_t> count = read(std::as_writable_bytes(std::span{buffer}).subspan(filled));
    if (!count) return count.error();
    if (*count == 0) {
      buffer.resize(filled);
      return Bytes::owning(std::move(buffer));
    }
    filled += *count;
  }
}

Status File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && !may_try_again(*this, POLLOUT)) return system_error("write");
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return done;
}

void File::start_sync() const { ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void File::copy_permissions(const File& from) const { ::fchmod(descriptor_, status_of(from).st_mode & 0666); }

Status File::write_at(std::uint64_t offset, std::string_view bytes) const {
  if (::lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) return system_error("write");
  return write(bytes);
}

Status File::resize(std::uint64_t length) const {
  if (::ftruncate(descriptor_, static_cast<off_t>(length)) != 0) return system_error("write");
  return done;
}

}  // namespace onnxlens::wire
