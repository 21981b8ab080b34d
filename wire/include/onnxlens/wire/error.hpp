#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>

namespace onnxlens {

enum class ErrorKind : std::uint8_t {
  truncated,     ///< The file ends inside a field.
  malformed,     ///< The bytes break the rules of their format.
  wrong_format,  ///< The file is plainly something other than a model.
  io,            ///< The system cannot read or write a file.
  refused,       ///< A file that a model points to may not be read.
  limit,         ///< The input passes a stated limit.
  usage,         ///< The caller asked for something that does not fit the model.
  failed,        ///< The job cannot be done for the reason given.
};

/// What went wrong and, for bad bytes, where. Its text may quote a model, so escape it for display.
struct Error {
  ErrorKind kind = ErrorKind::failed;
  std::string cause;                      ///< "cut short"
  std::optional<std::uint64_t> offset{};  ///< Of the field's tag, from the start of the file.
  std::string path{};                     ///< "graph.initializer[3].raw_data"
  std::string detail{};                   ///< "needs 12 bytes, has 7"

  /// All of the above on one line, without the file's name.
  [[nodiscard]] std::string message() const;

  bool operator==(const Error&) const = default;
};

/// Whether a `T` hands out views that end with it.
template <class T>
inline constexpr bool lends_views = false;

/// A value, or the reason why there is none. Asking for the one that it lacks throws `std::bad_variant_access`.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::move(value)) {}
  Result(Error error) : state_(std::move(error)) {}

  [[nodiscard]] bool ok() const { return state_.index() == 0; }
  explicit operator bool() const { return ok(); }
  [[nodiscard]] const Error& error() const { return std::get<1>(state_); }

  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() & { return &std::get<0>(state_); }
  const T* operator->() const& { return &std::get<0>(state_); }
  T* operator->() && {
    static_assert(!lends_views<T>, "keep this result in a variable: what it hands out would outlive it");
    return &std::get<0>(state_);
  }

 private:
  std::variant<T, Error> state_;
};

/// The result of a job that gives nothing back: `return done;`.
using Status = Result<std::monostate>;
inline constexpr std::monostate done{};

}  // namespace onnxlens
