#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "../command.hpp"

// The manual page and the shells' completions. They are made from what the commands declare, so they cannot go stale.
namespace onnxlens::cli {

struct FlagHelp {
  std::vector<std::string> names;  ///< With their dashes, the long one last. A positional argument has one, without.
  std::string value;               ///< What the help calls it; empty if the flag takes none.
  std::vector<std::string> choices;
  std::string text;
  std::string section;
  bool repeats = false;

  [[nodiscard]] bool is_positional() const { return !names[0].starts_with('-'); }
  [[nodiscard]] bool takes_folder() const { return value == "DIR"; }
  [[nodiscard]] bool takes_file() const {
    return value == "OUT" || (value.find("FILE") != std::string::npos && value.find('=') == std::string::npos);
  }
  bool operator==(const FlagHelp&) const = default;
};

struct CommandHelp {
  const CommandEntry& entry;
  std::vector<FlagHelp> arguments;  ///< The positional ones.
  std::vector<FlagHelp> flags;
  std::string appendix;
};

/// In the order of `all_commands`.
std::vector<CommandHelp> describe_commands();

/// In roff, for section 1.
std::string manual_page();

std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace onnxlens::cli
