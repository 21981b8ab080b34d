// The rules of the operators of ai.onnx.ml, whose attributes are tables.
#include <algorithm>
#include <array>
#include <onnxlens/wire/words.hpp>

#include "operator_rules.hpp"

namespace onnxlens::analysis::checks {
namespace {

/// The lengths of the lists and tensors that the node has under a name with this prefix. Empty ones are left out,
/// unless they are required.
std::vector<std::uint64_t> list_lengths(const RuleSite& site, std::string_view prefix) {
  std::vector<std::uint64_t> lengths;
  for (const AttributeId id : site.model.attributes(site.node)) {
    if (!site.model.attribute_name(id).starts_with(prefix)) continue;
    const schema::Attribute list = site.model.attribute(id);
    const std::uint64_t length = list.tensors.empty() ? list.integers.size() + list.numbers.size() + list.texts.size()
                                                      : site.model.tensor(list.tensors[0]).elements().value_or(0);
    const onnx::AttributeSignature* const stated = site.signature.attribute(list.name);
    const bool is_required = stated != nullptr && stated->required && list.reference.empty();
    if (length > 0 || is_required) lengths.push_back(length);
  }
  return lengths;
}

/// The lists of a table may come from a caller only inside a function.
bool has_own_lists(const RuleSite& site) { return !exists(site.model.graph(site.model.graph_of(site.node)).function); }

std::string label_fault(const RuleSite& site) {
  const std::vector<std::uint64_t> keys = list_lengths(site, "keys_");
  const bool pairs = keys.size() == 1 && keys == list_lengths(site, "values_");
  return pairs || !has_own_lists(site) ? "" : "needs one list of keys, and one of as many values";
}

std::string category_fault(const RuleSite& site) {
  const bool has_one = list_lengths(site, "cats_").size() == 1;
  return has_one || !has_own_lists(site) ? "" : "needs one list of categories";
}

std::string parallel_lists_fault(const RuleSite& site) {
  for (const std::string_view prefix : {"cats_", "nodes_", "leaf_"}) {
    const std::vector<std::uint64_t> lengths = list_lengths(site, prefix);
    if (std::ranges::adjacent_find(lengths, std::not_equal_to{}) != lengths.end())
      return concat("has lists ", prefix, "* of different lengths");
  }
  return {};
}

std::string flat_tensors_fault(const RuleSite& site) {
  for (const AttributeId id : site.model.attributes(site.node)) {
    const schema::Attribute list = site.model.attribute(id);
    if (!list.tensors.empty() && site.model.tensor(list.tensors[0]).dims.size() != 1)
      return concat("has a tensor that is not of rank 1 in ", list.name);
  }
  return {};
}

/// The type of the list or tensor under a name with this prefix must be `needed`.
std::string list_type_fault(const RuleSite& site, std::string_view prefix, schema::ElementType needed) {
  using schema::ElementType;
  for (const AttributeId id : site.model.attributes(site.node)) {
    if (!site.model.attribute_name(id).starts_with(prefix)) continue;
    const schema::Attribute list = site.model.attribute(id);
    const ElementType type = !list.tensors.empty()    ? site.model.tensor(list.tensors[0]).type
                             : !list.integers.empty() ? ElementType::int64
                             : !list.numbers.empty()  ? ElementType::float32
                             : !list.texts.empty()    ? ElementType::string
                                                      : needed;
    if (is_known(needed) && type != needed)
      return concat("has ", traits(type).dtype, " in ", list.name, ", but needs ", traits(needed).dtype);
  }
  return {};
}

std::string key_type_fault(const RuleSite& site) { return list_type_fault(site, "keys_", site.in(0).type); }

std::string default_label_fault(const RuleSite& site) {
  if (std::ranges::any_of(list_lengths(site, "default_tensor"), [](std::uint64_t length) { return length != 1; }))
    return "has more than one element in default_tensor";
  return list_type_fault(site, "default_tensor", site.out(0).type);
}

std::string tree_type_fault(const RuleSite& site) {
  for (const std::string_view name : {"nodes_splits", "leaf_weights", "membership_values"}) {
    if (std::string fault = list_type_fault(site, name, site.in(0).type); !fault.empty()) return fault;
  }
  return list_type_fault(site, "nodes_modes", schema::ElementType::uint8);
}

}  // namespace

std::span<const SpecialRow> classical_rows() {
  static constexpr auto rows = std::to_array<SpecialRow>({
      {"CategoryMapper TreeEnsemble", parallel_lists_fault},
      {"LabelEncoder TreeEnsemble", flat_tensors_fault},
      {"LabelEncoder", label_fault, 4},
      {"LabelEncoder", key_type_fault, 4},
      {"LabelEncoder", default_label_fault, 4},
      {"OneHotEncoder", category_fault},
      {"TreeEnsemble", tree_type_fault},
  });
  return rows;
}

}  // namespace onnxlens::analysis::checks
