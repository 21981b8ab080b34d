// Nodes and weights that are there twice.
#include <algorithm>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/id_table.hpp>
#include <onnxlens/wire/page_window.hpp>

#include "passes.hpp"

namespace onnxlens::edit::passes {
namespace {

bool is_repeatable(const Rewriter& rewriter, NodeId id) {
  const DraftNode& node = rewriter.draft.nodes[id];
  const bool is_random =
      node.op.starts_with("Random") || node.op == "Bernoulli" || node.op == "Multinomial" || node.op == "Dropout";
  return node.is_live && rewriter.is_understood(id) && !node.has_bodies && !is_random;
}

std::uint64_t hash_node(const Draft& draft, NodeId id, std::uint64_t seed) {
  const DraftNode& node = draft.nodes[id];
  std::uint64_t hash = wire::hash_mix(wire::hash_text(seed, node.op), node.outputs.size());
  for (const ValueId input : node.inputs) hash = wire::hash_mix(hash, to_index(draft.resolve(input)));
  for (const DraftAttribute& attribute : node.attributes) hash += wire::hash_text(seed, attribute.encoded);
  return hash;
}

bool compute_the_same(const Draft& draft, NodeId a, NodeId b) {
  const DraftNode& first = draft.nodes[a];
  const DraftNode& second = draft.nodes[b];
  const auto resolved = [&](ValueId id) { return draft.resolve(id); };
  const auto is_written = [](ValueId id) { return exists(id); };
  const auto is_in_second = [&](const DraftAttribute& attribute) {
    const DraftAttribute* const other = second.attributes.find(attribute.name);
    return other != nullptr && other->encoded == attribute.encoded;
  };
  return first.op == second.op &&
         text_field(first.encoded, proto::node::domain) == text_field(second.encoded, proto::node::domain) &&
         std::ranges::equal(first.inputs, second.inputs, {}, resolved, resolved) &&
         std::ranges::equal(first.outputs, second.outputs, {}, is_written, is_written) &&
         first.attributes.size() == second.attributes.size() && std::ranges::all_of(first.attributes, is_in_second);
}

bool replace_outputs(Draft& draft, NodeId old, NodeId by) {
  const auto outputs = draft.nodes[old].outputs;
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    if (draft.is_used(outputs[at]) && !draft.can_replace(outputs[at], draft.output(by, at))) return false;
  }
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    if (draft.is_used(outputs[at])) draft.replace(outputs[at], draft.output(by, at));
  }
  draft.remove(old);
  return true;
}

/// Calls `use` with the bytes in steps, until it returns false.
template <class Use>
bool all_steps(const wire::Bytes& bytes, wire::PageWindow& window, Use use) {
  constexpr std::size_t step = 1 << 20;
  for (std::size_t at = 0; at < bytes.size(); at += step) {
    const wire::ByteSpan part = bytes.span().subspan(at, std::min(step, bytes.size() - at));
    window.move_to(bytes, part);
    bytes.will_read(part);
    if (!use(at, part)) return false;
  }
  return true;
}

/// How much of a weight a hash covers.
enum class Probe : std::uint8_t { shape, start, all };

std::uint64_t hash_weight(const Payload& weight, Probe probe, std::uint64_t seed, wire::PageWindow& window) {
  std::uint64_t hash = wire::hash_mix(seed, static_cast<std::uint64_t>(weight.type));
  for (const std::int64_t size : weight.dims) hash = wire::hash_mix(hash, static_cast<std::uint64_t>(size));
  const Result<wire::Bytes> bytes = probe == Probe::shape ? wire::Bytes{} : weight.load();
  if (!bytes) return hash;
  all_steps(probe == Probe::all ? *bytes : bytes->slice(bytes->span().first(std::min<std::size_t>(bytes->size(), 256))),
            window, [&](std::size_t, wire::ByteSpan part) {
              hash = wire::hash_text(hash, wire::as_text(part));
              return true;
            });
  return hash;
}

bool hold_the_same(const Payload& a, const Payload& b) {
  const Result<wire::Bytes> first = a.load();
  const Result<wire::Bytes> second = b.load();
  if (!first || !second || a.type != b.type || a.dims != b.dims || first->size() != second->size()) return false;
  wire::PageWindow first_window;
  wire::PageWindow second_window;
  return all_steps(*first, first_window, [&](std::size_t at, wire::ByteSpan part) {
    const wire::ByteSpan other = second->span().subspan(at, part.size());
    second_window.move_to(*second, other);
    return wire::as_text(part) == wire::as_text(other);
  });
}

struct Suspect {
  ValueId id;
  PayloadPtr payload;
  std::uint64_t hash = 0;
};

/// Keeps those that share their hash with another, side by side and in their order.
void narrow_down(std::vector<Suspect>& suspects, Probe probe) {
  wire::PageWindow window;
  for (Suspect& suspect : suspects) suspect.hash = hash_weight(*suspect.payload, probe, wire::table_seed(), window);
  std::ranges::stable_sort(suspects, {}, &Suspect::hash);
  std::vector<Suspect> kept;
  for (std::size_t at = 0; at < suspects.size(); ++at) {
    const auto shares = [&](std::size_t other) {
      return other < suspects.size() && suspects[other].hash == suspects[at].hash;
    };
    if (shares(at - 1) || shares(at + 1)) kept.push_back(suspects[at]);
  }
  suspects = std::move(kept);
}

}  // namespace

std::size_t eliminate_common_subexpression(Rewriter& rewriter) {
  Draft& draft = rewriter.draft;
  const std::uint64_t seed = wire::table_seed();
  std::size_t count = 0;
  for (const DraftGraph& graph : draft.graphs) {
    wire::IdTable seen{graph.nodes.size()};
    for (const NodeId node : graph.nodes) {
      if (!is_repeatable(rewriter, node)) continue;
      std::uint32_t& first = seen.claim(hash_node(draft, node, seed), [&](std::uint32_t other) {
        return compute_the_same(draft, NodeId{other}, node);
      });
      if (first == wire::IdTable::absent || !draft.nodes[NodeId{first}].is_live) {
        first = to_index(node);
      } else if (replace_outputs(draft, node, NodeId{first})) {
        ++count;
      }
    }
  }
  return count;
}

std::size_t eliminate_duplicate_initializer(Rewriter& rewriter) {
  Draft& draft = rewriter.draft;
  std::size_t count = 0;
  for (const DraftGraph& graph : draft.graphs) {
    std::vector<Suspect> suspects;
    for (const ValueId id : graph.initializers) {
      const bool is_plain = draft.values[id].is_initializer && draft.is_used(id) && !draft.values[id].is_output;
      PayloadPtr payload = is_plain ? rewriter.constant(id) : nullptr;
      if (payload && payload->depth == 0) suspects.push_back({id, std::move(payload)});
    }
    for (const Probe probe : {Probe::shape, Probe::start, Probe::all}) narrow_down(suspects, probe);
    for (std::size_t first = 0, at = 1; at < suspects.size(); ++at) {
      if (suspects[at].hash != suspects[first].hash) {
        first = at;
      } else if (draft.can_replace(suspects[at].id, suspects[first].id) &&
                 hold_the_same(*suspects[first].payload, *suspects[at].payload)) {
        draft.replace(suspects[at].id, suspects[first].id);
        ++count;
      }
    }
  }
  return count;
}

}  // namespace onnxlens::edit::passes
