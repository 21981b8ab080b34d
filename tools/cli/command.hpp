#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace CLI {
class App;
}

namespace onnxlens::cli {

enum class Exit : std::uint8_t {
  done = 0,
  no = 1,  ///< The answer is no: invalid, different, unsupported.
  usage = 2,
  file = 3,  ///< A file cannot be read or written, or passes a limit.
};

/// Binds a command's arguments to variables. It keeps CLI11, which is slow to compile, in one file.
/// A name without a dash is a required positional argument; `value` names the value in the help.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(app) {}

  /// Starts a section of the help.
  void section(std::string title) { section_ = std::move(title); }

  /// Adds text to the end of the help.
  void appendix(const std::string& text);

  void add(const char* name, bool& target, const char* help);
  void add(const char* name, const char* value, std::string& target, const char* help);
  /// For a flag whose value may be empty.
  void add(const char* name, const char* value, std::optional<std::string>& target, const char* help);
  /// A flag may be repeated, with one value each time.
  void add(const char* name, const char* value, std::vector<std::string>& target, const char* help);
  void add(const char* name, const char* value, std::uint32_t& target, const char* help,
           std::uint32_t most = UINT32_MAX);
  /// A flag that may be repeated, and whose values may also be joined by commas.
  void list(const char* name, const char* value, std::vector<std::string>& target, const char* help);
  /// A flag that may be repeated, or followed by several values.
  void several(const char* name, const char* value, std::vector<std::string>& target, const char* help);
  /// Takes positive numbers.
  void add(const char* name, const char* value, double& target, const char* help);
  /// Takes one of `choices`, in any letter case.
  void choice(const char* name, const std::vector<std::string>& choices, std::string& target, const char* help);

 private:
  CLI::App& app_;
  std::string section_ = "Options";
};

class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  virtual void declare(Flags& flags) = 0;
  virtual Exit run() = 0;
};

/// One for each file in commands/. They are listed in commands.cpp.
struct CommandEntry {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  std::unique_ptr<Command> (*make)();
};

template <class T>
std::unique_ptr<Command> make_command() {
  return std::make_unique<T>();
}

/// Reads the arguments and runs the command that they name.
Exit dispatch(int argc, char** argv);

}  // namespace onnxlens::cli
