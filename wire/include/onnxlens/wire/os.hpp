#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <onnxlens/wire/error.hpp>
#include <optional>
#include <string>
#include <string_view>

// What pictures and the command need of the operating system besides files. This is the target onnxlens::os, which
// the reader does not link. Only programs use its processes and signals; no other layer does.
namespace onnxlens::wire::os {

// Shared libraries.

/// It stays loaded for good.
Result<void*> load_library(const char* path);
/// Looks in the library and in those that it needs. Null if there is none.
void* find_symbol(void* library, const char* name);

// Addresses.

struct SocketAddress {
  alignas(std::max_align_t) std::array<std::byte, 128> bytes{};  ///< A `sockaddr`.
  bool is_ipv6 = false;
};

Result<SocketAddress> socket_address(const std::string& host, std::uint16_t port);
bool is_ip_address(const std::string& name);
std::string machine_name();

// Processes. A child starts as a copy of the caller, which must have no other thread.

/// Nothing if the process was killed.
using ExitCode = std::optional<int>;

int process_id();

/// Starts a program that may outlive this one, and so does not share its standard streams.
Status start_detached(std::string program, std::string argument);

/// `job` returns the child's exit code.
ExitCode run_in_child(const std::function<int()>& job);

/// Runs `job` for each number below `count`, in up to `workers` children, and calls `finished` here with what each
/// returned. A child that dies fails only the job that it had.
void run_in_workers(std::size_t count, std::size_t workers, const std::function<int(std::size_t)>& job,
                    const std::function<void(std::size_t, ExitCode)>& finished);

// Signals. A handler may not allocate or lock.

using Handler = void (*)();

struct SignalHandlers {
  Handler lost_mapping;  ///< A mapped file can no longer be read. It must not return.
  Handler closed_pipe;
  Handler stop_request;  ///< When it returns, the process dies of the signal.
};

/// It also makes a write past the limit on a file's size fail, as one to a full disk does.
void handle_signals(const SignalHandlers& handlers);
void ignore_closed_pipes();

/// Until `end_watch`, a crash calls `on_crash`, and `seconds` other than 0 end in `on_timeout`. Neither may return.
void begin_watch(Handler on_crash, Handler on_timeout, unsigned seconds);
void end_watch();

// A handler may call these two.
void write_to_standard_error(std::string_view text);
[[noreturn]] void wait_for_ever();

}  // namespace onnxlens::wire::os
