#pragma once

#include <string_view>

// The list behind `remove_temporary_outputs`.
namespace onnxlens::wire {

void remember_temporary(std::string_view path);
void forget_temporary(std::string_view path);

}  // namespace onnxlens::wire
