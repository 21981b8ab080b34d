// Writing a file whole or not at all.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/file.hpp>

#include "system.hpp"

namespace onnxlens::wire {
namespace {

/// A signal handler can neither lock nor follow memory that is being freed, so the places are fixed.
struct TemporarySlot {
  std::atomic<int> owner;  // 0 if free. A forked child must leave its parent's files alone.
  std::array<char, 4096> path;
};

constinit std::array<TemporarySlot, 16> temporary_slots{};
constinit std::mutex temporary_mutex;

void remember_temporary(std::string_view path) {
  const std::lock_guard lock{temporary_mutex};
  for (TemporarySlot& slot : temporary_slots) {
    if (slot.owner != 0) continue;
    slot.path[path.copy(slot.path.data(), slot.path.size() - 1)] = '\0';
    slot.owner = ::getpid();
    return;
  }
}

void forget_temporary(std::string_view path) {
  const std::lock_guard lock{temporary_mutex};
  for (TemporarySlot& slot : temporary_slots) {
    if (slot.owner != 0 && path.substr(0, slot.path.size() - 1) == slot.path.data()) slot.owner = 0;
  }
}

}  // namespace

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
    std::string temporary = concat(folder_of(*target), "/.onnxlens-", ::getpid(), '-', serial++);
    remember_temporary(temporary);
    File file{::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666)};
    if (file.descriptor() < 0) {
      forget_temporary(temporary);
      if (errno == EEXIST) continue;
      return system_error("write");
    }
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

void remove_temporary_outputs() noexcept {
  for (const TemporarySlot& slot : temporary_slots) {
    if (slot.owner == ::getpid()) ::unlink(slot.path.data());
  }
}

}  // namespace onnxlens::wire
