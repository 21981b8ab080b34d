#pragma once

#include <string_view>

// The list behind `remove_temporary_outputs`.
namespace onnxlens::wire {

void remember_temporary(std::string_view path);
void forget_temporary(std::string_view path);

// A signal handler may call these two.
int process_id() noexcept;
void remove_file(const char* path) noexcept;

}  // namespace onnxlens::wire
