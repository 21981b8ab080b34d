// The rules of the attention operators.
#include <array>
#include <onnxlens/wire/words.hpp>

#include "operator_rules.hpp"

namespace onnxlens::analysis::checks {
namespace {

/// In an input of rank 3 the heads lie side by side, so the node must say how many there are.
std::string heads_fault(const RuleSite& site, std::size_t input, std::string_view name) {
  if (site.shape(input).size() != 3) return {};
  if (site.lacks(name)) return concat("has an input of rank 3, but lacks ", name);
  const std::int64_t heads = site.integer(name).value_or(0);
  const std::int64_t width = site.shape(input)[2].constant_or(0);
  return heads < 1 || width % heads == 0 ? "" : concat("has ", heads, " in ", name, ", which does not divide ", width);
}

std::string attention_fault(const RuleSite& site) {
  for (std::size_t input = 0; input < 3; ++input) {
    std::string fault = heads_fault(site, input, input == 0 ? "q_num_heads" : "kv_num_heads");
    if (!fault.empty()) return fault;
  }
  const std::int64_t shared = site.integer("kv_num_heads").value_or(0);
  const bool divides = shared < 1 || site.integer("q_num_heads").value_or(0) % shared == 0;
  return divides ? "" : "has q_num_heads that are no multiple of kv_num_heads";
}

std::string rotary_fault(const RuleSite& site) { return heads_fault(site, 0, "num_heads"); }

std::string update_rule_fault(const RuleSite& site) {
  const std::optional<schema::Attribute> rule = site.effective("update_rule");
  if (!rule) return {};
  const bool gates = rule->text.starts_with("gated");
  const bool corrects = rule->text.ends_with("delta");
  if (site.has(4) == gates && site.has(5) == corrects) return {};
  return concat("has the update_rule ", rule->text, ", which takes ", gates ? "a" : "no", " decay and ",
                corrects ? "a" : "no", " beta");
}

/// Of one head of the query (0), key (1) or value (2).
Dim head_width(const RuleSite& site, std::size_t input) {
  const DimList shape = site.shape(input);
  if (shape.size() != 3) return shape.at(3);
  const std::int64_t heads = site.integer(input == 0 ? "q_num_heads" : "kv_num_heads").value_or(0);
  return heads > 0 && shape[2].is_constant() ? Dim{shape[2].constant_or(0) / heads} : Dim{};
}

std::string head_width_fault(const RuleSite& site) {
  if (!are_other_sizes(head_width(site, 0), head_width(site, 1))) return {};
  return concat("has query heads of size ", to_string(head_width(site, 0)), " and key heads of size ",
                to_string(head_width(site, 1)));
}

std::string unfitting_input(const RuleSite& site, std::size_t input) {
  return concat("has a ", site.signature.input(input)->name(), " of ", to_string(site.shape(input)),
                ", which does not fit its heads");
}

std::string past_fault(const RuleSite& site) {
  if (site.has(4) != site.has(5)) return "has only one of past_key and past_value";
  for (const std::size_t past : {4, 5}) {
    if (are_other_sizes(site.shape(past).at(3), head_width(site, past - 3))) return unfitting_input(site, past);
  }
  return {};
}

/// The state has a matrix for each head. The decay has a number for each head or each element of the key, and
/// beta one for each head or for all.
std::string recurrence_fault(const RuleSite& site) {
  const Dim heads = site.integer("kv_num_heads") ? Dim{site.integer("kv_num_heads").value_or(0)} : Dim{};
  const DimList state = site.shape(3);
  if (are_other_sizes(state.at(1), heads) || are_other_sizes(state.at(2), head_width(site, 1)) ||
      are_other_sizes(state.at(3), head_width(site, 2)))
    return unfitting_input(site, 3);
  for (const auto& [input, other] : {std::pair{4U, site.shape(1).at(2)}, std::pair{5U, Dim{1}}}) {
    const Dim size = site.shape(input).at(2);
    if (are_other_sizes(size, heads) && are_other_sizes(size, other)) return unfitting_input(site, input);
  }
  return {};
}

}  // namespace

std::span<const SpecialRow> attention_rows() {
  static constexpr auto rows = std::to_array<SpecialRow>({
      {"Attention LinearAttention", attention_fault},
      {"Attention LinearAttention", head_width_fault},
      {"Attention", past_fault},
      {"LinearAttention", update_rule_fault},
      {"LinearAttention", recurrence_fault},
      {"RotaryEmbedding", rotary_fault},
  });
  return rows;
}

}  // namespace onnxlens::analysis::checks
