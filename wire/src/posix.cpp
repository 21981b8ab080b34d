// The calls to the operating system behind file.hpp, bytes.hpp and copy_hints.hpp.
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/copy_hints.hpp>
#include <onnxlens/wire/file.hpp>
#include <onnxlens/wire/page_window.hpp>
#include <system_error>

#include "temporaries.hpp"

namespace onnxlens::wire {
namespace {

/// The failure that `errno` holds.
Error system_error(std::string_view job) {
  std::string reason = std::generic_category().message(errno);
  reason[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(reason[0])));
  return {ErrorKind::io, "cannot " + std::string{job} + ": " + reason};
}

struct stat status_of(const File& file) {
  struct stat status {};
  ::fstat(file.descriptor(), &status);
  return status;
}

bool is_same(const struct stat& a, const struct stat& b) { return a.st_dev == b.st_dev && a.st_ino == b.st_ino; }

void advise(ByteSpan part, int advice) {
  static const auto page = static_cast<std::uintptr_t>(::sysconf(_SC_PAGESIZE));
  const std::uintptr_t before = reinterpret_cast<std::uintptr_t>(part.data()) % page;
  ::madvise(const_cast<std::byte*>(part.data() - before), before + part.size(), advice);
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

std::string_view variable(const char* name) {
  const char* const text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets one.
  return text == nullptr ? "" : text;
}

std::string temporary_folder() { return std::string{variable("TMPDIR").empty() ? "/tmp" : variable("TMPDIR")}; }

/// A browser in a Snap has a /tmp of its own. It may read the home folder, but not what is hidden there.
std::string folder_for_browser() {
  const std::string_view home = variable("HOME");
  if (home.empty() || !is_folder(concat(home, "/snap"))) return temporary_folder();
  std::string folder = concat(home, "/onnxlens-pages");
  ::mkdir(folder.c_str(), 0700);
  return is_folder(folder) ? folder : temporary_folder();
}

/// After it, a name has the time of saving in seconds, a dash and random letters.
constexpr std::string_view saved_prefix = "onnxlens-saved-";

void remove_saved_before(const std::string& folder, std::time_t time) {
  constexpr std::time_t earliest = 1'000'000'000;  // A smaller number is someone's own name for a file.
  const std::unique_ptr<DIR, int (*)(DIR*)> listing{::opendir(folder.c_str()), &::closedir};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this listing.
  while (const dirent* const entry = listing ? ::readdir(listing.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (!name.starts_with(saved_prefix)) continue;
    std::time_t saved = 0;
    std::from_chars(name.data() + saved_prefix.size(), name.data() + name.size(), saved);
    if (earliest < saved && saved < time) ::unlinkat(::dirfd(listing.get()), entry->d_name, 0);
  }
}

Result<File> duplicate(int descriptor) {
  File file{::fcntl(descriptor, F_DUPFD_CLOEXEC, 0)};
  if (file.descriptor() < 0) return system_error("open");
  return file;
}

}  // namespace

void Bytes::will_read(ByteSpan part) const {
  if (!mapping_.empty()) advise(part, MADV_WILLNEED);
}

void Bytes::will_scan() const {
  if (mapping_.empty()) return;
  advise(span_, MADV_SEQUENTIAL);
  // Read in huge pages, a cold file comes three times as fast.
  if (mapping_.size() > PageWindow::reach) advise(span_, MADV_HUGEPAGE);
}

void Bytes::will_jump_to(const std::byte* at) const {
  // A fault maps a whole folio of the page cache, but never across the border of a memory area. Any
  // flag that its neighbours lack makes this page an area of its own.
  if (!mapping_.empty() && at < span_.data() + span_.size()) advise({at, 1}, MADV_DONTDUMP);
}

void prefer_huge_pages(ByteSpan memory) {
  constexpr std::size_t head = 256 << 10;
  constexpr std::size_t huge_page = 2 << 20;
  if (memory.size() >= 2 * huge_page) advise(memory.subspan(head), MADV_HUGEPAGE);
}

void Bytes::done_with(ByteSpan part) const {
  if (mapping_.empty() || part.empty()) return;
  constexpr std::size_t reach = PageWindow::reach;
  const auto first = static_cast<std::size_t>(part.data() - mapping_.data());
  const std::size_t end = std::min((first + part.size() + reach - 1) / reach * reach, mapping_.size());
  advise(mapping_.first(end).subspan(first / reach * reach), MADV_DONTNEED);
}

void will_write(const File& file, std::uint64_t bytes) {
  if (file.is_regular() && file.size() == 0)
    ::fallocate(file.descriptor(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes));
}

void will_copy([[maybe_unused]] ByteSpan part) {
#ifdef MADV_POPULATE_READ
  advise(part, MADV_POPULATE_READ);
#endif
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

Result<Bytes> File::map() const {
  const std::size_t length = size();
  if (length == 0) return Bytes{};
  void* const start = ::mmap(nullptr, length, PROT_READ, MAP_PRIVATE, descriptor_, 0);
  if (start == MAP_FAILED) return system_error("map into memory");  // NOLINT(performance-no-int-to-ptr)
  const ByteSpan span{static_cast<const std::byte*>(start), length};
  // Read-ahead would fetch the weights that a reader steps over.
  advise(span, MADV_RANDOM);
  return Bytes{span, std::shared_ptr<void>{start, [length](void* mapping) { ::munmap(mapping, length); }}, true};
}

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

Result<OutputFile> OutputFile::create(const std::string& path) {
  struct stat old {};
  const bool exists = path != "-" && ::stat(path.c_str(), &old) == 0;
  if (is_stream(path)) {
    File file{path == "-" ? ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                          : ::open(path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC)};
    if (file.descriptor() < 0) return system_error("write");
    return OutputFile{std::move(file), path, {}};
  }
  // A rename would replace a read-only file, and a link in place of the file that it leads to.
  if (exists && ::access(path.c_str(), W_OK) != 0) return system_error("write");
  const Result<std::string> target = exists ? real_path(path) : path;
  if (!target) return target.error();

  static std::atomic<unsigned> serial;
  for (;;) {
    std::string temporary =
        folder_of(*target) + "/.onnxlens-" + std::to_string(::getpid()) + "-" + std::to_string(serial++);
    remember_temporary(temporary);
    File file{::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666)};
    if (file.descriptor() < 0) forget_temporary(temporary);
    if (file.descriptor() < 0 && errno == EEXIST) continue;
    if (file.descriptor() < 0) return system_error("write");
    if (exists) ::fchmod(file.descriptor(), old.st_mode & 0777);
    return OutputFile{std::move(file), *target, std::move(temporary)};
  }
}

OutputFile::~OutputFile() {
  if (temporary_.empty()) return;
  ::unlink(temporary_.c_str());
  forget_temporary(temporary_);
}

Status OutputFile::commit(Sync sync) {
  if (temporary_.empty()) return done;
  if (sync == Sync::yes && ::fsync(file_.descriptor()) != 0) return system_error("write");
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) return system_error("write");
  forget_temporary(std::exchange(temporary_, {}));
  if (sync == Sync::yes) ::fsync(File{::open(folder_of(path_).c_str(), O_RDONLY | O_CLOEXEC)}.descriptor());
  return done;
}

Status write_file(const std::string& path, std::string_view bytes) {
  Result<OutputFile> output = OutputFile::create(path);
  if (!output) return output.error();
  if (Status written = output->write(bytes); !written) return written;
  return output->commit();
}

bool is_stream(const std::string& path) {
  struct stat status {};
  return path == "-" || (::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode));
}

bool is_name_taken(const std::string& path) {
  struct stat status {};
  return ::lstat(path.c_str(), &status) == 0;
}

bool is_folder(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

Status make_folders(const std::string& path) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    const std::string folder = path.substr(0, end);
    if (!is_folder(folder) && ::mkdir(folder.c_str(), 0777) != 0 && !is_folder(folder))
      return system_error("create the folder");
  }
  return done;
}

std::string file_state(const std::string& path) {
  struct stat file {};
  if (path == "-" || ::stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return {};
  return concat(file.st_ino, '-', file.st_size, '-', file.st_ctim.tv_sec, '-', file.st_ctim.tv_nsec);
}

Result<std::string> save_temporary(std::string_view bytes, std::string_view extension) {
  constexpr std::time_t day = 86'400;
  const std::time_t now = std::time(nullptr);
  const std::string folder = folder_for_browser();
  remove_saved_before(folder, now - day);
  std::string path = concat(folder, '/', saved_prefix, now, "-XXXXXX", extension);
  const File file{::mkostemps(path.data(), static_cast<int>(extension.size()), O_CLOEXEC)};
  if (file.descriptor() < 0) return system_error(concat("create ", path));
  if (const Status written = file.write(bytes); !written) return written.error();
  return real_path(path);
}

Status claim_name(const std::string& path) {
  const File file{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
  if (file.descriptor() < 0) return system_error("create");
  return done;
}

int process_id() noexcept { return ::getpid(); }

void remove_file(const char* path) noexcept { ::unlink(path); }

Result<std::string> real_path(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real{::realpath(path.c_str(), nullptr), &std::free};
  if (!real) return system_error("open");
  return std::string{real.get()};
}

std::string folder_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : std::string{path.substr(0, std::max<std::size_t>(slash, 1))};
}

bool is_same_file(const std::string& a, const std::string& b) {
  struct stat first {};
  struct stat second {};
  return ::stat(a.c_str(), &first) == 0 && ::stat(b.c_str(), &second) == 0 && is_same(first, second);
}

}  // namespace onnxlens::wire
