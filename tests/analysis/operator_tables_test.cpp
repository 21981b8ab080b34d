// An ONNX operator has rows in several tables. These tests say which one is missing.
#include <doctest/doctest.h>

#include <onnxlens/analysis/onnx/signatures.hpp>
#include <onnxlens/wire/words.hpp>
#include <set>
#include <string>

#include "cost/rules.hpp"
#include "onnx/operator_roles.hpp"
#include "onnx/shapes/rules.hpp"

namespace onnxlens::analysis {
namespace {

using OperatorNames = std::set<std::string_view>;

template <class Rows>
OperatorNames names_listed_once(const Rows& rows) {
  OperatorNames names;
  for (const auto& row : rows) {
    for (const std::string_view name : words_in(row.operators, " "))
      CHECK_MESSAGE(names.insert(name).second, std::string{name}, " has two rows");
  }
  return names;
}

OperatorNames names_with_shape_rules() {
  OperatorNames names;
  for (const std::span<const shapes::onnx::Rule> family : shapes::onnx::rule_families()) {
    for (const shapes::onnx::Rule& rule : family) {
      for (const std::string_view name : words_in(rule.operators, " ")) names.insert(name);
    }
  }
  return names;
}

TEST_CASE("each version of each operator of the standard has a shape rule") {
  for (const onnx::Signature& each : onnx::all_signatures()) {
    const bool has_rule = shapes::onnx::semantics_of({each.domain(), each.name(), ""}, each.since).infer != nullptr;
    CHECK_MESSAGE(has_rule, std::string{each.name()}, " needs a rule in analysis/src/onnx/shapes");
  }
}

TEST_CASE("the tables of shape rules, roles and costs know the same operators") {
  const OperatorNames with_shapes = names_with_shape_rules();
  const OperatorNames with_roles = names_listed_once(onnx::role_table());
  for (const std::string_view name : with_shapes)
    CHECK_MESSAGE(with_roles.contains(name), std::string{name},
                  " needs a role in analysis/src/onnx/operator_roles.cpp");
  for (const OperatorNames& names : {with_roles, names_listed_once(cost::onnx_rule_table())}) {
    for (const std::string_view name : names)
      CHECK_MESSAGE(with_shapes.contains(name), std::string{name}, " needs a rule in analysis/src/onnx/shapes");
  }
}

}  // namespace
}  // namespace onnxlens::analysis
