#pragma once

#include <string_view>

namespace onnxlens::schema {

/// What a file that is not a model plainly is, as the rest of a sentence about it; else empty.
std::string_view identify_wrong_file(std::string_view contents);

bool is_web_page(std::string_view contents);

}  // namespace onnxlens::schema
