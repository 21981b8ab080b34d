#pragma once

#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/error.hpp>
#include <onnxlens/wire/os.hpp>
#include <onnxlens/wire/words.hpp>
#include <string>

namespace onnxlens::exporter::picture {

/// A shared library and those that it needs, loaded for good. Linking them would slow the start of every command.
class Library {
 public:
  /// `paths` has a colon between the places to try.
  explicit Library(std::string_view paths) {
    for (const std::string_view path : words_in(paths, ":")) {
      const Result<void*> loaded = wire::os::load_library(std::string{path}.c_str());
      handle_ = loaded ? *loaded : nullptr;
      if (loaded) {
        fault_.clear();
        return;
      }
      append(fault_, fault_.empty() ? "" : "; ", loaded.error().cause);
    }
  }

  /// Whether the library and all symbols so far were found. `advice` ends the message.
  [[nodiscard]] Status status(std::string_view name, std::string_view advice = {}) const {
    if (fault_.empty()) return done;
    return Error{ErrorKind::io, concat("cannot load ", name, ": ", fault_, advice.empty() ? "" : "; ", advice)};
  }

 protected:
  template <class T>
  T* find(const char* name) {
    void* const symbol = fault_.empty() ? wire::os::find_symbol(handle_, name) : nullptr;
    if (symbol == nullptr && fault_.empty()) fault_ = concat("it has no ", name);
    return reinterpret_cast<T*>(symbol);
  }

 private:
  void* handle_ = nullptr;
  std::string fault_;
};

}  // namespace onnxlens::exporter::picture

/// In a class derived from `Library`: a member that stands for the function that a header declares.
#define ONNXLENS_IMPORT(name) decltype(::name)* const name = find<decltype(::name)>(#name)  // NOLINT
