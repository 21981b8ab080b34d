#pragma once

#include <bitset>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/hash.hpp>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace onnxlens::schema {

/// `Model::required_inputs` in steps, for a caller that decodes every initializer anyway.
class RequiredInputs {
 public:
  explicit RequiredInputs(const Model& model) : model_(model) {
    for (const DeclarationId id : model.graph().inputs) {
      const std::string_view name = model.declaration_name(id);
      names_.insert(name);
      lengths_.set(name.size() % lengths_.size());
    }
  }

  /// Call it for each initializer of the main graph.
  void see_initializer(std::string_view name) {
    if (lengths_[name.size() % lengths_.size()]) names_.erase(name);
  }

  [[nodiscard]] std::vector<DeclarationId> remaining() const {
    std::vector<DeclarationId> inputs = model_.graph().inputs;
    std::erase_if(inputs, [&](DeclarationId id) { return !names_.contains(model_.declaration_name(id)); });
    return inputs;
  }

 private:
  const Model& model_;
  std::unordered_set<std::string_view, wire::TextHash> names_;
  std::bitset<256> lengths_;  // Spares most initializers the lookup.
};

}  // namespace onnxlens::schema
