#include "commands.hpp"

#include <array>

namespace onnxlens::cli {

extern const CommandEntry info_command;

std::span<const CommandEntry* const> all_commands() {
  static constexpr std::array entries{
      &info_command,
  };
  return entries;
}

}  // namespace onnxlens::cli
