// Checks each node against the signature of its operator, and its attributes in themselves.
#include <algorithm>
#include <bit>

#include "checks.hpp"

namespace onnxlens::analysis::checks {
namespace {

using onnx::Signature;
using schema::AttributeKind;

/// Operators that left the standard before it had versions for them. onnx.checker lets them pass.
bool is_experimental(const schema::Operator& op) {
  for (const char* name : {"ATen", "Affine", "ConstantFill", "Crop", "DynamicSlice", "GRUUnit", "GivenTensorFill",
                           "ImageScaler", "ParametricSoftplus", "Scale", "ScaledTanh"}) {
    if (op.name == name) return op.domain.empty();
  }
  return false;
}

/// A domain in which the standard alone may define operators. Those for previews are open.
bool is_closed_domain(std::string_view domain) {
  return onnx::latest_opset(domain) && !domain.starts_with("ai.onnx.preview");
}

/// "2", "1 to 3", "1 or more", "1 or 3"
std::string allowed_counts(unsigned least, unsigned most, bool has_gaps) {
  if (most == Signature::unbounded) return concat(least, " or more");
  return least == most ? concat(least) : concat(least, has_gaps || least + 1 == most ? " or " : " to ", most);
}

std::string when_it_exists(const schema::Operator& op) {
  const std::span<const Signature> versions = onnx::signatures_of(op.domain, op.name);
  if (!versions.empty()) return concat("; it came with opset ", unsigned{versions.front().since});
  const std::span<const Signature> all = onnx::all_signatures();
  const auto elsewhere = std::ranges::find(all, op.name, &Signature::name);
  return elsewhere == all.end() ? "" : concat("; it belongs to ", domain_label(elsewhere->domain()));
}

std::uint16_t kind_bit(AttributeKind kind) { return static_cast<std::uint16_t>(1U << static_cast<unsigned>(kind)); }

/// A number or string that is left out is zero or empty, as is a list. These kinds have no such default.
bool needs_a_value(AttributeKind kind) {
  return kind == AttributeKind::tensor || kind == AttributeKind::sparse_tensor || kind == AttributeKind::graph ||
         kind == AttributeKind::type;
}

class NodeChecker {
 public:
  explicit NodeChecker(Context& context)
      : context_(context), model_(context.model), found_(context.found), unchecked_(model_.operators().size()) {}

  void run() {
    for (const GraphId graph : model_.graphs()) {
      graph_ = &model_.graph(graph);
      for (const NodeId node : graph_->nodes) {
        node_ = node;
        check_node();
      }
    }
    for (const OperatorId op : model_.operators()) report_unchecked(model_.op(op), unchecked_[op]);
  }

 private:
  /// The nodes of one operator that has no signature.
  struct Uses {
    NodeId first = no<NodeId>;
    std::uint32_t count = 0;
  };

  template <class Word>
  void report(const FindingKind& kind, Word word) {
    found_.at_node(kind, {node_}, word);
  }

  void check_node() {
    const schema::Node node = model_.node(node_);
    const Signature* const signature = find_signature(node);
    if (signature != nullptr) {
      check_ports(node, *signature);
    } else if (node.inputs.empty() && node.outputs.empty()) {
      report(kinds::output_count, [] { return "has neither inputs nor outputs"; });
    }
    check_attributes(signature);
  }

  /// The signature to hold the node to; null, with the reason reported, if there is none.
  const Signature* find_signature(const schema::Node& node) {
    const schema::Operator& op = model_.op(node_);
    const Imports::Use use = context_.imports.use(model_.operator_id(node_), graph_->function);
    if (op.name.empty()) {
      report(kinds::unknown_operator, [] { return "names no operator"; });
      return nullptr;
    }
    if (use.opset == nullptr) {
      report(kinds::opset_import, [&] {
        return concat("uses the domain ", domain_label(op.domain), ", which ",
                      exists(graph_->function) ? "the function" : "the model", " does not import");
      });
      return nullptr;
    }
    check_spelling(node.domain != op.domain, use.opset->spelled_out);
    if (use.signature == nullptr) {
      note_missing_signature(op, use.opset->version);
    } else if (use.signature->deprecated) {
      report(kinds::removed_operator,
             [&] { return concat("uses an operator that opset ", unsigned{use.signature->since}, " deprecated"); });
      return nullptr;
    }
    return use.signature;
  }

  void check_spelling(bool in_node, bool in_import) {
    if (in_node) report(kinds::domain_spelling, [] { return "spells its domain \"ai.onnx\""; });
    if (!in_import || std::exchange(reported_import_spelling_, true)) return;
    report(kinds::domain_spelling, [] { return "depends on an import that spells its domain \"ai.onnx\""; });
  }

  void note_missing_signature(const schema::Operator& op, std::int64_t opset) {
    if (is_closed_domain(op.domain) && !is_experimental(op)) {
      report(kinds::unknown_operator, [&] {
        return concat("uses an operator that ", domain_label(op.domain), ' ', opset, " does not have",
                      when_it_exists(op));
      });
    } else if (!exists(op.function)) {
      Uses& uses = unchecked_[model_.operator_id(node_)];
      if (uses.count++ == 0) uses.first = node_;
    }
  }

  void report_unchecked(const schema::Operator& op, const Uses& uses) {
    if (uses.count == 0) return;
    const bool experimental = is_experimental(op);
    found_.add(experimental ? kinds::experimental_operator : kinds::custom_operator, {uses.first}, [&] {
      return concat(operator_label(op), experimental ? " has left the standard" : " is not in the standard",
                    ", so its ", uses.count == 1 ? "node is" : concat(uses.count, " nodes are"),
                    " held to no signature");
    });
  }

  void check_ports(const schema::Node& node, const Signature& signature) {
    if (!signature.allows_input_count(node.inputs.size())) {
      report(kinds::input_count, [&] {
        return concat("has ", counted(node.inputs.size(), "input"), ", but takes ",
                      allowed_counts(signature.min_inputs, signature.max_inputs, false));
      });
    }
    if (!signature.allows_output_count(node.outputs.size())) {
      report(kinds::output_count, [&] {
        return concat(
            "has ", counted(node.outputs.size(), "output"), ", but gives ",
            allowed_counts(signature.min_outputs, signature.max_outputs, signature.forbidden_output_counts != 0));
      });
    }
    check_left_out(node.inputs, signature.inputs(), kinds::input_count, "input");
    check_left_out(node.outputs, signature.outputs(), kinds::output_count, "output");
  }

  void check_left_out(std::span<const std::string_view> names, std::span<const onnx::Parameter> parameters,
                      const FindingKind& kind, std::string_view role) {
    for (std::size_t at = 0; at < std::min(names.size(), parameters.size()); ++at) {
      if (!names[at].empty() || parameters[at].arity != onnx::Arity::single) continue;
      report(kind, [&] {
        return concat("leaves out its ", role, ' ', at, " (", parameters[at].name(), "), which is required");
      });
    }
  }

  void check_attributes(const Signature* signature) {
    names_.clear();
    for (const AttributeId id : model_.attributes(node_)) {
      const schema::Attribute attribute = model_.attribute(id);
      if (attribute.name.empty()) {
        report(kinds::missing_name, [] { return "has an attribute without a name"; });
        continue;
      }
      names_.push_back(attribute.name);
      if (!attribute.reference.empty()) check_reference(attribute);
      if (is_well_formed(attribute) && signature != nullptr) check_attribute(attribute, *signature);
    }
    std::ranges::sort(names_);
    for (std::size_t at = 1; at < names_.size(); ++at) {
      if (names_[at] != names_[at - 1]) continue;
      report(kinds::duplicate_attribute,
             [&] { return concat("has the attribute ", quote(names_[at]), " more than once"); });
    }
    if (signature == nullptr) return;
    for (const onnx::AttributeSignature& wanted : signature->attributes()) {
      if (!wanted.required || std::ranges::binary_search(names_, wanted.name())) continue;
      report(kinds::missing_attribute, [&] { return concat("lacks the required attribute ", quote(wanted.name())); });
    }
  }

  template <class... Parts>
  void report_attribute(const FindingKind& kind, const schema::Attribute& attribute, const Parts&... parts) {
    report(kind, [&] { return concat("has an attribute ", quote(attribute.name), ' ', parts...); });
  }

  bool is_well_formed(const schema::Attribute& attribute) {
    const auto held = static_cast<AttributeKind>(std::countr_zero(attribute.kinds_present));
    if (std::popcount(attribute.kinds_present) > 1) {
      report_attribute(kinds::attribute_type, attribute, "with values of several types");
    } else if (!attribute.kind_is_declared && context_.ir_version() >= 2) {
      report_attribute(kinds::attribute_type, attribute, "that declares no known type");
    } else if (attribute.kinds_present != 0 && held != attribute.kind) {
      report_attribute(kinds::attribute_type, attribute, "that is declared as ", to_string(attribute.kind),
                       " but holds ", to_string(held));
    } else {
      return true;
    }
    return false;
  }

  void check_attribute(const schema::Attribute& attribute, const Signature& signature) {
    const onnx::AttributeSignature* const wanted = signature.attribute(attribute.name);
    if (wanted == nullptr) {
      // Two underscores mark an attribute as private to a tool.
      if (signature.takes_any_attribute || attribute.name.starts_with("__")) return;
      report_attribute(kinds::unknown_attribute, attribute, "that version ", unsigned{signature.since},
                       " of the operator does not take");
    } else if (!attribute.kind_is_declared) {
      report_attribute(kinds::attribute_type, attribute, "that declares no known type");
    } else if (attribute.kind != wanted->kind) {
      report_attribute(kinds::attribute_type, attribute, "of type ", to_string(attribute.kind), ", not ",
                       to_string(wanted->kind));
    } else if (needs_a_value(attribute.kind) && attribute.reference.empty() &&
               (attribute.kinds_present & kind_bit(attribute.kind)) == 0) {
      report_attribute(kinds::attribute_type, attribute, "without a value");
    }
  }

  void check_reference(const schema::Attribute& attribute) {
    if (attribute.kinds_present != 0) {
      // onnx.checker refuses this in the body of a node alone.
      report_attribute(exists(graph_->owner) ? kinds::attribute_type : kinds::attribute_reference, attribute,
                       "with both a value and a reference");
    } else if (!exists(graph_->function)) {
      report_attribute(kinds::attribute_reference, attribute, "that refers to a caller's, outside any function");
    }
  }

  Context& context_;
  const schema::Model& model_;
  Collector& found_;
  IdVector<OperatorId, Uses> unchecked_;
  const schema::Graph* graph_ = nullptr;
  NodeId node_{};
  std::vector<std::string_view> names_;  // Of the node's attributes.
  bool reported_import_spelling_ = false;
};

}  // namespace

void check_nodes(Context& context) { NodeChecker{context}.run(); }

}  // namespace onnxlens::analysis::checks
