#pragma once

#include <onnxlens/analysis/roles.hpp>
#include <optional>
#include <span>

namespace onnxlens::analysis::onnx {

struct RoleRow {
  Role role;
  std::string_view operators;  ///< Separated by spaces.
};

std::span<const RoleRow> role_table();

/// Nothing for an operator that the table does not have.
std::optional<Role> listed_role(const schema::Operator& op);

/// The role of an operator of the standard's domains or of com.microsoft; `other` for the rest.
Role operator_role(const schema::Operator& op);

}  // namespace onnxlens::analysis::onnx
