#pragma once

#include <cstdint>
#include <onnxlens/edit/changes.hpp>
#include <onnxlens/wire/parse.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Changes as a user types them. Errors are of kind `usage`.
namespace onnxlens::edit {

using wire::trimmed;

/// The items of "1,2" or "[1, 2]".
std::vector<std::string_view> list_items(std::string_view text);

template <class T>
std::optional<T> number_in(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  return wire::parse_number<T>(text);
}

/// Which `=` divides a text that has several.
enum class Divide : std::uint8_t { at_first, at_last };

/// Reads each "NAME=VALUE". `form` is for the error: "--meta KEY=VALUE".
Result<std::vector<Assignment>> parse_assignments(std::span<const std::string> texts, std::string_view form,
                                                  Divide divide);

/// Reads "NODE:NAME". The value is left empty.
Result<AttributeChange> parse_attribute_place(std::string_view text);

/// Reads "input:0=batch", "input[0]=batch", or for every input "0=batch".
Result<DynamicAxis> parse_dynamic_axis(std::string_view text);

}  // namespace onnxlens::edit
