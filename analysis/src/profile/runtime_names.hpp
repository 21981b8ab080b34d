#pragma once

#include <onnxlens/schema/profile.hpp>

#include "../source_names.hpp"

namespace onnxlens::analysis {

/// Finds a node or value by the way that one runtime spells it.
class RuntimeNames {
 public:
  RuntimeNames(const schema::Model& model, schema::ProfileKind kind);

  [[nodiscard]] SourceNames::Match find(std::string_view name) const;

 private:
  [[nodiscard]] SourceNames::Match find_tensorrt(std::string_view name) const;

  SourceNames names_;
  schema::ProfileKind kind_;
};

}  // namespace onnxlens::analysis
