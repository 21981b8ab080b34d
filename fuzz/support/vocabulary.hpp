#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "random.hpp"

// Values that mean something to an ONNX reader, and values that break a careless one.
namespace onnxlens::fuzz {

std::int64_t any_integer(Random& random);
float any_number(Random& random);

/// Text for a field or an attribute of this name: "op_type", "dim_param", "auto_pad".
std::string any_text(Random& random, std::string_view field);

/// An operator of ONNX Runtime's own, which the table of signatures lacks.
std::string_view runtime_operator(Random& random);
std::string_view runtime_attribute(Random& random);

/// One of the operators that most models are made of.
std::string_view common_operator(Random& random);

}  // namespace onnxlens::fuzz
