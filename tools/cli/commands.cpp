#include "commands.hpp"

#include <array>

namespace onnxlens::cli {

extern const CommandEntry info_command;
extern const CommandEntry draw_command;
extern const CommandEntry view_command;
extern const CommandEntry nodes_command;
extern const CommandEntry shapes_command;
extern const CommandEntry cost_command;
extern const CommandEntry weights_command;
extern const CommandEntry check_command;
extern const CommandEntry lint_command;
extern const CommandEntry diff_command;
extern const CommandEntry edit_command;
extern const CommandEntry extract_command;
extern const CommandEntry merge_command;
extern const CommandEntry simplify_command;
extern const CommandEntry completion_command;
extern const CommandEntry manual_command;

std::span<const CommandEntry* const> all_commands() {
  static constexpr std::array entries{
      &info_command,    &draw_command,     &view_command,       &nodes_command,  &shapes_command, &cost_command,
      &weights_command, &check_command,    &lint_command,       &diff_command,   &edit_command,   &extract_command,
      &merge_command,   &simplify_command, &completion_command, &manual_command,
  };
  return entries;
}

}  // namespace onnxlens::cli
