#pragma once

#include <string_view>

namespace onnxlens::cli {

/// From now on, a crash, a call of `exit` or a hang of `seconds` inside Graphviz ends the command with a
/// message about the model at `path`, and exit code 3.
void guard_graphviz(std::string_view path, unsigned seconds);

}  // namespace onnxlens::cli
