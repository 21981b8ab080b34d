#pragma once

#include <onnxlens/wire/error.hpp>
#include <pugixml.hpp>
#include <string_view>

namespace onnxlens::schema::xml {

/// Whether the first character, after a byte-order mark and blanks, is `<`.
bool starts_like_xml(std::string_view contents);

/// Fills `document` with a copy of the text. No entity is expanded and no other file is read.
Status parse(std::string_view text, pugi::xml_document& document);

/// Empty if the element has no such attribute.
inline std::string_view attribute(pugi::xml_node element, const char* name) { return element.attribute(name).value(); }

}  // namespace onnxlens::schema::xml
