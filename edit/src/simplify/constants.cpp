// Runs the nodes that read only constants, and stores those results that the file has room for.
#include <algorithm>
#include <onnxlens/wire/checked.hpp>
#include <unordered_map>

#include "../fold/kernels.hpp"
#include "passes.hpp"

namespace onnxlens::edit::passes {
namespace {

constexpr std::uint64_t max_held_bytes = 256 << 10;  // A larger result is computed again when it is written.
constexpr std::uint64_t max_all_held_bytes = 32 << 20;
constexpr std::uint64_t max_made_bytes = 16 << 20;  // Of a result that is much larger than its inputs.
constexpr std::uint64_t max_result_bytes = 512 << 20;
constexpr std::int64_t free_growth = 128;  // What other rewrites are trusted to make up for.
constexpr std::size_t max_cone_nodes = 2048;
constexpr std::uint64_t work_of_visit = 64;

/// One output of a node, with copies of all that is needed to compute it later.
struct Evaluation {
  fold::Kernel kernel;
  std::string op;
  std::int64_t opset;
  std::vector<std::string> attributes;
  std::vector<PayloadPtr> inputs;
  ElementType type;
  Sizes dims;
  std::int64_t offset;

  Result<wire::Bytes> operator()() const {
    Attributes decoded;
    for (const std::string& encoded : attributes)
      decoded.push_back({text_field(encoded, proto::attribute::name), encoded});
    std::vector<std::optional<Array>> arrays(inputs.size());
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      if (!inputs[at]) continue;
      Result<Array> array = load_array(*inputs[at]);
      if (!array) return array.error();
      arrays[at] = *std::move(array);
    }
    const std::optional<Array> result = kernel({op, opset, decoded, arrays, type, dims, offset});
    for (const std::optional<Array>& array : arrays) {
      if (array) array->data.done_with(array->data.span());
    }
    if (!result) return Error{ErrorKind::failed, concat("a ", op, " of constants cannot be computed")};
    return result->data;
  }
};

/// A value that is constant, whether the file stores it or not.
struct Known {
  PayloadPtr payload{};
  std::uint64_t work = 0;  ///< The bytes that loading it reads and computes.
};

/// What storing a node's results in its place would do.
struct Bargain {
  NodeId node;
  std::int64_t growth = 0;
  std::size_t nodes = 0;
};

class ConstantFolder {
 public:
  explicit ConstantFolder(Rewriter& rewriter) : rewriter_(rewriter), draft_(rewriter.draft), budget_(rewriter.budget) {}

  std::size_t run() {
    std::vector<NodeId> evaluated;
    for (const DraftGraph& graph : draft_.graphs) {
      for (const NodeId node : graph.nodes) {
        if (evaluate(node)) evaluated.push_back(node);
      }
    }
    // From the last node back, so that a large value on the way to a small one is never stored.
    std::size_t count = 0;
    std::vector<Bargain> costly;
    for (auto node = evaluated.rbegin(); node != evaluated.rend(); ++node) {
      if (!draft_.nodes[*node].is_live) continue;
      const Bargain bargain = appraise(*node);
      if (bargain.growth > free_growth) {
        costly.push_back(bargain);
      } else if (store(*node)) {
        count += bargain.nodes;
      }
    }
    budget_.wants_growth = !costly.empty();
    return count + spend_growth(costly);
  }

 private:
  [[nodiscard]] Known known(ValueId id) const {
    if (const auto found = known_.find(id); found != known_.end()) return found->second;
    const PayloadPtr payload = rewriter_.constant(id);
    return {payload, payload ? payload->bytes() * (payload->depth + 1) : 0};
  }

  bool spend_work(std::uint64_t bytes) {
    if (bytes > budget_.work) return false;
    budget_.work -= bytes;
    return true;
  }

  [[nodiscard]] std::optional<std::vector<Known>> operands(NodeId node) const {
    std::vector<Known> inputs;
    for (std::size_t at = 0; at < draft_.nodes[node].inputs.size(); ++at) {
      const ValueId id = draft_.input(node, at);
      inputs.push_back(exists(id) ? known(id) : Known{});
      if (exists(id) && !inputs.back().payload) return std::nullopt;
    }
    if (rewriter_.is(node, {"ConstantOfShape"}) && !rewriter_.attributes(node).empty()) {
      const std::optional<schema::Attribute> value = draft_.model().attribute(node, "value");
      if (!value || value->tensors.size() != 1) return std::nullopt;
      inputs.push_back({draft_.plan().payload_of(draft_.model(), value->tensors[0])});
    }
    return inputs;
  }

  [[nodiscard]] bool reads_constant(NodeId node) const {
    const ValueId first = draft_.input(node);
    return exists(first) && (draft_.values[first].is_initializer || known_.contains(first) ||
                             rewriter_.is(draft_.values[first].producer, {"Constant"}));
  }

  bool evaluate(NodeId id) {
    const DraftNode& node = draft_.nodes[id];
    const fold::Kernel kernel = node.is_live && reads_constant(id) ? fold::find_kernel(node.op) : nullptr;
    const std::optional<std::vector<Known>> inputs =
        kernel != nullptr && rewriter_.can_materialize(id) ? operands(id) : std::nullopt;
    if (!inputs || !draft_.is_used(id)) return false;
    Evaluation evaluation{kernel, std::string{node.op}, rewriter_.opset(id), {}, {}, {}, {}, 0};
    for (const DraftAttribute& attribute : node.attributes) evaluation.attributes.emplace_back(attribute.encoded);
    for (const Known& input : *inputs) evaluation.inputs.push_back(input.payload);
    std::vector<Known> results;
    for (const ValueId output : node.outputs) {
      const analysis::Fact& fact = rewriter_.fact(output);
      const std::optional<Sizes> dims = constant_sizes(fact.shape);
      if (!dims || fact.kind != schema::TypeKind::tensor || traits(fact.type).bits < 8) return false;
      evaluation.type = fact.type;
      evaluation.dims = *dims;
      results.push_back(result_of(evaluation, *inputs));
      if (!results.back().payload) return false;
      const std::int64_t along = fact.shape.at(node.attributes.integer("axis", 0)).constant_or(0);
      evaluation.offset = wire::checked_add(evaluation.offset, along).value_or(INT64_MAX);
    }
    for (std::size_t at = 0; at < results.size(); ++at) known_[node.outputs[at]] = results[at];
    return true;
  }

  Known result_of(const Evaluation& evaluation, std::span<const Known> inputs) {
    std::uint64_t read = 0;
    std::uint64_t work = 0;
    std::uint32_t depth = 0;
    for (const Known& input : inputs) {
      if (!input.payload) continue;
      read = wire::saturating_add(read, input.payload->bytes());
      work = wire::saturating_add(work, input.work);
      depth = std::max(depth, input.payload->depth);
    }
    const PayloadPtr later = computed_payload(evaluation.type, evaluation.dims, depth + 1, evaluation);
    const std::uint64_t bytes = later->size.value_or(UINT64_MAX);
    if (bytes > max_result_bytes || (bytes > max_made_bytes && bytes / 2 > read)) return {};
    work = wire::saturating_add(work, wire::saturating_mul(bytes, inputs.size()));
    const bool is_cheap = bytes <= light_bytes || (bytes <= max_held_bytes && held_ + bytes <= max_all_held_bytes);
    if (!is_cheap && later->depth <= max_payload_depth) return {later, work};
    if (held_ + bytes > max_all_held_bytes + light_bytes * known_.size() || !spend_work(work)) return {};
    const Result<wire::Bytes> elements = later->load();
    if (!elements) return {};
    held_ += bytes;
    return {held_payload(evaluation.type, evaluation.dims, *elements), bytes};
  }

  /// Follows what would lose its last use, without changing anything.
  Bargain appraise(NodeId root) {
    Bargain bargain{root};
    const auto stored_size = [&](ValueId id) {
      const PayloadPtr payload = known(id).payload;
      return static_cast<std::int64_t>(draft_.values[id].name.size() + (payload ? payload->bytes() : 0));
    };
    for (const ValueId output : draft_.nodes[root].outputs)
      bargain.growth += draft_.is_used(output) ? stored_size(output) : 0;
    std::unordered_map<ValueId, std::uint32_t> given_up;
    const auto is_given_up = [&](ValueId id) { return !exists(id) || given_up[id] == draft_.values[id].uses; };
    for (std::vector<NodeId> open{root}; !open.empty() && bargain.nodes < max_cone_nodes && spend_work(work_of_visit);
         ++bargain.nodes) {
      const DraftNode& node = draft_.nodes[open.back()];
      open.pop_back();
      bargain.growth -= std::ssize(node.encoded);
      for (const ValueId read : node.inputs) {
        const ValueId id = draft_.resolve(read);
        if (!exists(id) || ++given_up[id] < draft_.values[id].uses) continue;
        const NodeId producer = draft_.values[id].producer;
        if (!known_.contains(id) || !exists(producer)) {
          bargain.growth -= stored_size(id);
        } else if (std::ranges::all_of(draft_.nodes[producer].outputs, is_given_up)) {
          open.push_back(producer);
        }
      }
    }
    bargain.nodes = std::max<std::size_t>(bargain.nodes, 1);
    return bargain;
  }

  /// A result that is computed when it is written is tried now, since the node cannot come back then.
  bool store(NodeId node) {
    const auto outputs = draft_.nodes[node].outputs;
    for (const ValueId output : outputs) {
      const Known& result = known_[output];
      if (result.payload->depth > 0 && !(spend_work(result.work) && result.payload->load())) return false;
    }
    for (const ValueId output : outputs) {
      if (draft_.is_used(output)) rewriter_.materialize(output, known_[output].payload);
    }
    return true;
  }

  /// Those that remove the most nodes for their size come first.
  std::size_t spend_growth(std::vector<Bargain>& costly) {
    std::ranges::stable_sort(
        costly, {}, [](const Bargain& bargain) { return bargain.growth / static_cast<std::int64_t>(bargain.nodes); });
    std::size_t count = 0;
    for (const Bargain& offer : costly) {
      if (budget_.growth == 0 || !draft_.nodes[offer.node].is_live) continue;
      const Bargain bargain = appraise(offer.node);
      if (std::cmp_greater(bargain.growth + free_growth, budget_.growth) || !store(offer.node)) continue;
      budget_.growth -= static_cast<std::uint64_t>(std::max<std::int64_t>(bargain.growth + free_growth, 0));
      count += bargain.nodes;
    }
    return count;
  }

  Rewriter& rewriter_;
  Draft& draft_;
  FoldBudget& budget_;
  std::unordered_map<ValueId, Known> known_;
  std::uint64_t held_ = 0;
};

}  // namespace

std::size_t fold_constants(Rewriter& rewriter) { return ConstantFolder{rewriter}.run(); }

}  // namespace onnxlens::edit::passes
