#include "temporaries.hpp"

#include <array>
#include <atomic>
#include <mutex>
#include <onnxlens/wire/file.hpp>

namespace onnxlens::wire {
namespace {

/// A signal handler can neither lock nor follow memory that is being freed, so the places are fixed.
struct TemporarySlot {
  std::atomic<int> owner;  // 0 if free. A forked child must leave its parent's files alone.
  std::array<char, 4096> path;
};

constinit std::array<TemporarySlot, 16> temporary_slots{};
constinit std::mutex temporary_mutex;

}  // namespace

void remember_temporary(std::string_view path) {
  const std::lock_guard lock{temporary_mutex};
  for (TemporarySlot& slot : temporary_slots) {
    if (slot.owner != 0) continue;
    slot.path[path.copy(slot.path.data(), slot.path.size() - 1)] = '\0';
    slot.owner = process_id();
    return;
  }
}

void forget_temporary(std::string_view path) {
  const std::lock_guard lock{temporary_mutex};
  for (TemporarySlot& slot : temporary_slots) {
    if (slot.owner != 0 && path.substr(0, slot.path.size() - 1) == slot.path.data()) slot.owner = 0;
  }
}

void remove_temporary_outputs() noexcept {
  for (const TemporarySlot& slot : temporary_slots) {
    if (slot.owner == process_id()) remove_file(slot.path.data());
  }
}

}  // namespace onnxlens::wire
