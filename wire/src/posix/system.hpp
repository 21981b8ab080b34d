#pragma once

#include <onnxlens/wire/error.hpp>
#include <string>
#include <string_view>

// This folder has the calls to the operating system behind file.hpp, bytes.hpp and copy_hints.hpp.
namespace onnxlens::wire {

/// The failure that `errno` holds.
Error system_error(std::string_view job);

/// Of the environment; empty if it is not set.
std::string_view variable(const char* name);

std::string temporary_folder();

}  // namespace onnxlens::wire
