#include <algorithm>
#include <charconv>
#include <onnxlens/analysis/target.hpp>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/words.hpp>

#include "opsets.hpp"

namespace onnxlens::analysis {
namespace targets {
namespace {

/// "Conv", "ai.onnx.Conv" and "::conv" have one key, as have "my.ops::Op" and "my.ops.Op".
std::string operator_key(std::string_view spelled) {
  std::string key = lower_case(spelled);
  if (const std::size_t colons = key.rfind("::"); colons != std::string::npos) key.replace(colons, 2, ".");
  const std::size_t dot = key.rfind('.');
  const bool is_standard = dot == 0 || (dot != std::string::npos && key.substr(0, dot) == "ai.onnx");
  return is_standard ? key.substr(dot + 1) : key;
}

/// Takes `prefix`, and the spaces after it, off the front of the text if it is there.
bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ', prefix.size())));
  return true;
}

std::optional<std::int64_t> take_number(std::string_view& text) {
  std::uint16_t number = 0;
  const std::from_chars_result read = std::from_chars(text.data(), text.data() + text.size(), number);
  if (read.ec != std::errc{}) return std::nullopt;
  take(text, {text.data(), read.ptr});
  return number;
}

}  // namespace

std::optional<std::vector<OpsetRange>> parse_opsets(std::string_view text) {
  std::vector<OpsetRange> ranges;
  for (take(text, ""); !text.empty();) {
    if (take(text, ",") || take(text, ";")) continue;
    const std::optional<std::int64_t> first = take_number(text);
    std::optional<std::int64_t> last = first;
    if (take(text, "-") || take(text, "–")) last = take_number(text);
    if (!first || !last || *last < *first) return std::nullopt;
    ranges.push_back({*first, take(text, "+") ? std::nullopt : last});
  }
  return ranges;
}

}  // namespace targets

bool TargetEntry::covers(std::int64_t opset) const {
  return opsets.empty() || std::ranges::any_of(opsets, [&](const OpsetRange& range) {
           return range.first <= opset && opset <= range.last.value_or(opset);
         });
}

std::string TargetEntry::opset_text() const {
  return join(opsets, ", ", [](const OpsetRange& range) {
    return concat(range.first, !range.last ? "+" : *range.last == range.first ? "" : concat('-', *range.last));
  });
}

void Target::add(std::string_view op, TargetEntry entry) {
  entries_[targets::operator_key(op)].push_back(std::move(entry));
}

const std::vector<TargetEntry>& Target::find(const schema::Operator& op) const {
  static const std::vector<TargetEntry> none;
  const auto found = entries_.find(lower_case(schema::Operator{op.domain, op.name, {}}.full_name()));
  return found == entries_.end() ? none : found->second;
}

}  // namespace onnxlens::analysis
