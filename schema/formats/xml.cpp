#include "xml.hpp"

#include <algorithm>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/parse.hpp>

namespace onnxlens::schema::xml {

bool starts_like_xml(std::string_view contents) {
  using namespace std::string_view_literals;
  if (contents.starts_with("\xff\xfe<\0"sv) || contents.starts_with("\xfe\xff\0<"sv)) return true;
  if (contents.starts_with("\xef\xbb\xbf")) contents.remove_prefix(3);
  return wire::trimmed(contents.substr(0, 1024)).starts_with('<');
}

Status parse(std::string_view text, pugi::xml_document& document) {
  const pugi::xml_parse_result parsed = document.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_embed_pcdata | pugi::parse_doctype);
  if (parsed.status == pugi::status_out_of_memory) return Error{ErrorKind::limit, "its XML does not fit into memory"};
  if (!parsed) {
    // The offset counts in UTF-8, so it is a place in the file only for that encoding.
    const bool is_utf8 = parsed.encoding == pugi::encoding_utf8;
    const std::size_t offset = std::min(static_cast<std::size_t>(parsed.offset), text.size());
    const bool at_end = is_utf8 && text.find('<', offset + 1) == std::string_view::npos &&
                        parsed.status != pugi::status_no_document_element;
    Error error{at_end ? ErrorKind::truncated : ErrorKind::malformed, at_end ? "XML cut short" : "broken XML"};
    if (is_utf8) error.offset = offset;
    error.detail = concat(is_utf8 ? concat("line ", 1 + std::ranges::count(text.substr(0, offset), '\n'), ": ") : "",
                          parsed.description());
    return error;
  }
  // pugixml would leave their references in the text as they stand.
  for (const pugi::xml_node child : document.children()) {
    if (child.type() == pugi::node_doctype &&
        std::string_view{child.value()}.find("<!ENTITY") != std::string_view::npos)
      return Error{ErrorKind::refused, "declares XML entities, which are never expanded; save it without its DOCTYPE"};
  }
  return done;
}

}  // namespace onnxlens::schema::xml
