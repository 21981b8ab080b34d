#pragma once

#include <deque>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/hash.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace onnxlens::analysis {

/// Finds what a converter or a runtime means by a name: a node's own, that of its output, or one of
/// those with a tail such as "/WithoutBiases" or "_nchwc".
class SourceNames {
 public:
  struct Match {
    NodeId node = no<NodeId>;
    ValueId value = no<ValueId>;  ///< If the name is a value's. An input or a weight has no node.
    bool is_exact = false;

    explicit operator bool() const { return exists(node) || exists(value); }
  };

  explicit SourceNames(const schema::Model& model);

  [[nodiscard]] Match find(std::string_view name) const;
  [[nodiscard]] Match find_exact(std::string_view name) const;

  /// Unless the name has a meaning already.
  void add(std::string name, NodeId node);

 private:
  void add_layer_names(const schema::Model& model, NodeId node, std::uint32_t place);

  std::unordered_map<std::string_view, Match, wire::TextHash> names_;
  std::deque<std::string> made_names_;
};

}  // namespace onnxlens::analysis
