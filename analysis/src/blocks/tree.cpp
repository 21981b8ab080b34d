#include "tree.hpp"

#include <algorithm>
#include <array>
#include <onnxlens/analysis/flow.hpp>
#include <onnxlens/wire/hash.hpp>

#include "modules.hpp"
#include "signature.hpp"

namespace onnxlens::analysis {
namespace {

bool looks_up_table(const Network& network, VertexId vertex) {
  if (network.graph()[vertex].role != Role::gather || network.graph().use_at(vertex, 0) != nullptr) return false;
  const Fact& table = network.input(vertex, 0);
  // Rows of up to four numbers are points or boxes, such as a detector's anchors.
  return table.shape.size() == 2 && table.shape.is_constant() && table.shape[1].constant_or(0) > 4 &&
         schema::traits(table.type).bits <= 32 && table.type != schema::ElementType::boolean;
}

bool is_layer(Role role) { return Role::convolution <= role && role <= Role::classical && role != Role::rotary; }

bool only_moves(const Network& network, VertexId vertex) {
  const DataGraph& graph = network.graph();
  const Role role = graph[vertex].role;
  if (graph.uses(vertex).size() != 1) return false;
  if (role == Role::multiply || role == Role::divide) {
    const DimList factor = network.input(vertex, graph.uses(vertex)[0].port == 0 ? 1 : 0).shape;
    return factor.is_known() && factor.product() == Dim{1};
  }
  if (role == Role::select) return true;  // It turns a mask into numbers, or blanks a part.
  return role != Role::scatter && (family_of(role) == Family::movement || family_of(role) == Family::quantization);
}

}  // namespace

BlockTree::BlockTree(Blocks& blocks, const BlockOptions& options)
    : blocks_(blocks),
      most_children_(std::max<std::size_t>(options.most_children, 4)),
      budget_(4'000'000 + 40 * graph().vertices().size()) {
  const std::size_t count = graph().vertices().size();
  blocks_.leaves_.resize(count, no<BlockId>);
  blocks_.signatures_.resize(count);
  blocks_.modules_.resize(count);
  blocks_.scratch_.resize(count);
  blocks_.stamps_.resize(count);
  blocks_.blocks_.reserve(2 * count);
  notes_.reserve(2 * count);
  for (const VertexId id : graph().vertices()) {
    if (graph()[id].kind != VertexKind::node || (!options.selection.empty() && !options.selection[id])) continue;
    add_leaf(id, options.distinctions.empty() ? 0 : options.distinctions[graph()[id].node]);
  }
  restore_modules();
}

/// An optimiser that folds a norm into a convolution drops the node's module, but the weight keeps its name.
void BlockTree::restore_modules() {
  const auto is_dotted = [](std::string_view module) { return !module.empty() && module.find('/') == module.npos; };
  if (4 * std::ranges::count_if(blocks_.modules_, is_dotted) < std::ssize(blocks_.modules_)) return;
  for (const VertexId id : graph().vertices()) {
    if (exists(blocks_.block_of(id)) && blocks_.modules_[id].empty() && is_layer(graph()[id].role))
      blocks_.modules_[id] = blocks::module_of_weight(network().model(), graph()[id].node);
  }
}

void BlockTree::add_leaf(VertexId vertex, std::uint64_t distinction) {
  const Role role = graph()[vertex].role;
  const bool is_table = looks_up_table(network(), vertex);
  const std::uint64_t signature = wire::hash_mix(blocks::signature_of(network(), vertex), distinction);
  blocks_.signatures_[vertex] = signature;
  blocks_.modules_[vertex] = blocks::module_of(network().model(), graph()[vertex].node);
  blocks_.leaves_[vertex] =
      blocks_.blocks_.add({.idiom = is_table ? Idiom::embedding : Idiom::none,
                           .role = role,
                           .is_plumbing = !is_table && only_moves(network(), vertex),
                           .enlarges = role == Role::resize || role == Role::transposed_convolution,
                           .attends = role == Role::attention,
                           .lead = vertex,
                           .last = vertex,
                           .operators = 1,
                           .layers = is_table || is_layer(role) ? 1U : 0U,
                           .work = network().work(vertex),
                           .likeness = wire::hash_mix(
                               role == Role::other ? to_index(network().model().operator_id(graph()[vertex].node)) : 0,
                               static_cast<std::uint64_t>(role))});
  notes_.push_back({.hash = signature});
}

void BlockTree::count_in(BlockId parent, BlockId child) {
  Block& whole = (*this)[parent];
  const Block& part = (*this)[child];
  whole.operators += part.operators;
  whole.layers += part.layers;
  whole.likeness += part.likeness;
  whole.enlarges |= part.enlarges;
  whole.attends |= part.attends;
  Notes& notes = notes_[parent];
  notes.hash += notes_[child].hash;
  notes.has_repeat |= notes_[child].has_repeat;
  if (whole.kind == BlockKind::op) return;  // A holder's work includes what it holds.
  whole.work += part.work;
  whole.is_plumbing &= part.is_plumbing;
  whole.last = exists(whole.last) ? std::max(whole.last, part.last) : part.last;
}

BlockId BlockTree::add(BlockKind kind, Idiom idiom, BlockList children) {
  const auto weight = [&](BlockId id) {
    const Block& block = (*this)[id];
    return std::tuple{block.work.macs, block.layers, !block.is_plumbing, block.work.parameters};
  };
  const Block& heaviest = (*this)[*std::ranges::max_element(children, {}, weight)];
  const BlockId id = blocks_.blocks_.add({.kind = kind,
                                          .idiom = idiom,
                                          .role = heaviest.role,
                                          .is_plumbing = idiom == Idiom::none,
                                          .lead = heaviest.lead});
  notes_.push_back({.has_repeat = kind == BlockKind::repeat});
  for (const BlockId child : children) count_in(id, child);
  (*this)[id].children = std::move(children);
  return id;
}

void BlockTree::fill(BlockId holder, BlockList inside) {
  for (const BlockId child : inside) count_in(holder, child);
  // A squeeze of an axis whose size is not known is exported as an If.
  Block& block = (*this)[holder];
  if (block.role == Role::branch && !inside.empty() &&
      std::ranges::all_of(inside, [&](BlockId id) { return (*this)[id].is_plumbing; })) {
    block.is_plumbing = graph().uses(block.lead).size() == 1;
    block.role = Role::reshape;
  }
  block.children = std::move(inside);
}

void BlockTree::finish(BlockList top) {
  blocks_.root_ = top.empty() ? blocks_.blocks_.add({.kind = BlockKind::group})
                              : add(BlockKind::group, Idiom::none, std::move(top));
  std::array<std::uint16_t, 2> stages{};
  blocks_.for_each_block(blocks_.root_, [&](BlockId id) {
    if ((*this)[id].idiom == Idiom::stage) (*this)[id].number = ++stages[(*this)[id].enlarges ? 1 : 0];
    for (const BlockId child : (*this)[id].children) (*this)[child].parent = id;
  });
}

}  // namespace onnxlens::analysis
