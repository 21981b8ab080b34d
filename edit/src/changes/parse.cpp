#include <algorithm>
#include <onnxlens/edit/parse.hpp>

#include "../draft/lookup.hpp"

namespace onnxlens::edit {

std::vector<std::string_view> list_items(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('[') && text.ends_with(']')) text = trimmed(text.substr(1, text.size() - 2));
  std::vector<std::string_view> items;
  while (!text.empty()) {
    const std::size_t comma = std::min(text.find(','), text.size());
    items.push_back(trimmed(text.substr(0, comma)));
    text.remove_prefix(std::min(comma + 1, text.size()));
  }
  return items;
}

Result<std::vector<Assignment>> parse_assignments(std::span<const std::string> texts, std::string_view form,
                                                  Divide divide) {
  std::vector<Assignment> assignments;
  for (const std::string& text : texts) {
    const std::size_t sign = divide == Divide::at_first ? text.find('=') : text.rfind('=');
    if (sign == 0 || sign == std::string::npos) return wrong_usage("write ", form, ", not ", text);
    assignments.push_back({text.substr(0, sign), text.substr(sign + 1)});
  }
  return assignments;
}

Result<AttributeChange> parse_attribute_place(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return wrong_usage("an attribute is written NODE:NAME, not ", text);
  return AttributeChange{std::string{text.substr(0, colon)}, std::string{text.substr(colon + 1)}};
}

Result<DynamicAxis> parse_dynamic_axis(std::string_view text) {
  const std::size_t sign = std::min(text.rfind('='), text.size());
  std::string_view place = trimmed(text.substr(0, sign));
  const std::string_view name = trimmed(text.substr(std::min(sign + 1, text.size())));
  if (place.ends_with(']')) place.remove_suffix(1);
  const std::size_t mark = place.find_last_of(":[");
  const std::optional<std::int64_t> axis = number_in<std::int64_t>(place.substr(mark + 1));
  if (!axis || name.empty() || number_in<std::int64_t>(name))
    return wrong_usage("write --dynamic INPUT:AXIS=NAME, as in input:0=batch, not ", text);
  return DynamicAxis{std::string{mark == std::string_view::npos ? "" : place.substr(0, mark)}, *axis,
                     std::string{name}};
}

}  // namespace onnxlens::edit
