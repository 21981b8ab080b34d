#pragma once

#include <span>

#include "command.hpp"

namespace onnxlens::cli {

/// In the order of the help. The first runs when no command is named.
std::span<const CommandEntry* const> all_commands();

}  // namespace onnxlens::cli
