#include <algorithm>
#include <onnxlens/analysis/block_names.hpp>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/pattern.hpp>

#include "idiom_tables.hpp"
#include "modules.hpp"

namespace onnxlens::analysis {
namespace {

std::string_view idiom_name(Idiom idiom) { return blocks::idiom_row(idiom).name; }

/// The names that papers use, where an operator has just one.
std::string_view operator_label(const Blocks& blocks, const Block& block) {
  const std::string_view name =
      blocks.network().model().op(blocks.network().graph()[block.lead].node).name.substr(0, 80);
  switch (block.role) {
    case Role::convolution: return name.ends_with("Convolution") ? "Conv" : name;
    case Role::transposed_convolution: return name.ends_with("BackpropData") ? "ConvTranspose" : name;
    case Role::batch_norm: return "BatchNorm";
    case Role::layer_norm: return "LayerNorm";
    case Role::rms_norm: return "RMSNorm";
    case Role::group_norm: return name.starts_with("Instance") ? "InstanceNorm" : "GroupNorm";
    case Role::skip_norm:
      return name.starts_with("SkipSimplified") ? "Add + RMSNorm"
             : name.starts_with("SkipLayer")    ? "Add + LayerNorm"
                                                : name;
    case Role::relu: return "ReLU";
    case Role::gelu: return "GELU";
    default: return name;
  }
}

std::string fused_label(const Blocks& blocks, const Block& block) {
  if (block.role == Role::convolution || block.role == Role::transposed_convolution) {
    // The formula for a convolution with a separate bias has no idiom, and only operators as children.
    const auto is_operand = [&](BlockId id) {
      return blocks[id].kind == BlockKind::op && family_of(blocks[id].role) == Family::arithmetic &&
             !blocks[id].is_plumbing;
    };
    if (std::ranges::any_of(block.children, is_operand)) return std::string{operator_label(blocks, block)};
  }
  std::vector<std::string> parts;
  for (const BlockId child : block.children) {
    if (!blocks[child].is_plumbing || (blocks[child].role == Role::gather && blocks[child].work.parameters > 32))
      parts.push_back(block_label(blocks, child));
  }
  return join(parts, " + ");
}

struct Tally {
  std::string name;
  double weight = 0;
};

double importance(const Block& block) {
  if (block.layers > 0 || block.role == Role::detection) return 4 + block.work.macs;
  if (block.is_plumbing) return 0;
  const Family family = family_of(block.role);
  if (family == Family::movement || family == Family::arithmetic || family == Family::activation) return 1;
  return family == Family::pooling ? 3 : 2;
}

void tally_contents(const Blocks& blocks, BlockId id, std::vector<Tally>& tallies) {
  const Block& block = blocks[id];
  if (!blocks::idiom_row(block.idiom).is_listed && !block.children.empty()) {
    const bool is_convolution = block.kind == BlockKind::fused && family_of(block.role) == Family::convolution;
    for (const BlockId child : block.children) {
      if (is_convolution && family_of(blocks[child].role) == Family::arithmetic) continue;  // Its bias.
      tally_contents(blocks, child, tallies);
      if (block.kind == BlockKind::repeat) break;
    }
    return;
  }
  std::string name = block_label(blocks, id);
  auto tally = std::ranges::find(tallies, name, &Tally::name);
  if (tally == tallies.end() && tallies.size() == 64) return;
  if (tally == tallies.end()) tally = tallies.insert(tally, {std::move(name)});
  tally->weight = std::max(tally->weight, importance(block));
}

std::size_t member_count(const Blocks& blocks, const Block& run) {
  std::size_t count = 0;
  for (const BlockId child : run.children)
    count += blocks[child].kind == BlockKind::similar ? member_count(blocks, blocks[child]) : 1;
  return count;
}

/// "layers" for layers.0 to layers.31, and "Mixed_6c…Mixed_6d" where no index tells them apart.
std::string series_label(std::string_view first, std::string_view last) {
  const std::string_view stem = blocks::without_index(first);
  return stem == blocks::without_index(last) ? std::string{stem} : concat(first, "…", last);
}

/// A single operator goes by its node's name.
bool can_be_named(const Block& block) { return !block.children.empty() || block.idiom != Idiom::none; }

bool has_index(std::string_view part) { return part.find_first_of("0123456789") != std::string_view::npos; }

/// "body.2", but not "wav2vec2".
bool is_item(std::string_view part) { return part.find('.') != std::string_view::npos; }

std::string dotted(std::string_view module) {
  std::string text{module};
  std::ranges::replace(text, '/', '.');
  return text;
}

}  // namespace

std::string main_operators(const Blocks& blocks, BlockId id, std::size_t most) {
  std::vector<Tally> tallies;
  for (const BlockId child : blocks[id].children) {
    tally_contents(blocks, child, tallies);
    if (blocks[id].kind == BlockKind::repeat) break;
  }
  std::ranges::stable_sort(tallies, std::greater<>{}, &Tally::weight);
  if (tallies.size() > 2 && tallies[1].weight > 0)
    std::erase_if(tallies, [](const Tally& tally) { return tally.weight == 0; });
  const bool has_more = tallies.size() > most;
  tallies.resize(std::min(tallies.size(), most));
  return concat(join(tallies, ", ", [](const Tally& tally) { return tally.name; }), has_more ? ", …" : "");
}

std::string module_label(const Blocks& blocks, BlockId id) {
  const Block& block = blocks[id];
  if (block.kind == BlockKind::repeat || block.kind == BlockKind::similar) {
    const std::string_view own = blocks.module(block.children[0]);
    const std::size_t shared = blocks.module(id).size();
    const std::string_view last = blocks.module(block.children.back());
    if (own.size() > shared + 1 && last.size() > shared + 1) {
      const std::size_t from = shared == 0 ? 0 : shared + 1;
      std::string label = series_label(own.substr(from, blocks::part_end(own, from) - from),
                                       last.substr(from, blocks::part_end(last, from) - from));
      return label == blocks::last_part(blocks.module(block.parent)) && label == module_label(blocks, block.parent)
                 ? ""
                 : label;
    }
  }
  // PyTorch names a call after the last operator inside it, which says nothing of the call.
  if (block.kind == BlockKind::op && block.role == Role::call) return {};
  // A layer with its activation goes by the layer's name.
  const std::string_view own =
      blocks.module(block.kind == BlockKind::fused && block.layers == 1 ? blocks.block_of(block.lead) : id);
  const std::size_t known = exists(block.parent) ? blocks.module(block.parent).size() : 0;
  if (own.size() <= known) return {};
  // "body.2" says more than the "block" inside it, and "backbone" more than another "model".
  const std::string_view part = blocks::last_part(own);
  const std::string_view before = own.substr(0, own.size() - std::min(own.size(), part.size() + 1));
  const bool is_wrapped = block.kind == BlockKind::group &&
                          (block.idiom == Idiom::none || block.idiom == Idiom::residual) && before.size() > known &&
                          !has_index(part) &&
                          (is_item(blocks::last_part(before)) || own.starts_with(concat(part, '/')));
  return std::string{is_wrapped ? blocks::last_part(before) : part};
}

std::string block_label(const Blocks& blocks, BlockId id) {
  const Block& block = blocks[id];
  if (const std::string_view name = idiom_name(block.idiom); !name.empty())
    return concat(name, block.is_unconfirmed ? "?" : "");
  if (block.kind == BlockKind::op) return std::string{operator_label(blocks, block)};
  if (block.kind == BlockKind::fused)
    return block.is_plumbing ? main_operators(blocks, id, 2) : fused_label(blocks, block);
  if (block.kind == BlockKind::body) {
    const Network& network = blocks.network();
    const GraphId body = network.graph().scope(network.graph()[block.last].scope).graph;
    const AttributeId attribute = network.model().graph(body).attribute;
    return std::string{exists(attribute) ? network.model().attribute_name(attribute) : "function"};
  }
  if (block.kind == BlockKind::similar) return concat(member_count(blocks, block), " similar blocks");
  const bool is_repeat = block.kind == BlockKind::repeat;
  const Block& copy = is_repeat ? blocks[block.children[0]] : block;
  if (is_repeat && (copy.kind != BlockKind::group || !idiom_name(copy.idiom).empty()))
    return block_label(blocks, block.children[0]);
  if (block.is_auxiliary && block.layers == 0) return main_operators(blocks, id, 2);
  // Stages that share a module without an index go by their numbers.
  if (std::string module = module_label(blocks, id); block.idiom == Idiom::stage ? has_index(module) : !module.empty())
    return module;
  if (block.idiom == Idiom::stage) return concat(block.enlarges ? "Up stage " : "Stage ", block.number);
  if (copy.idiom == Idiom::branches) return "Branches";
  // "Transformer layer ×2" would pass for two layers where each copy is a pair.
  const auto is_layer = [&](BlockId child) { return blocks[child].idiom == Idiom::transformer_layer; };
  if (is_repeat && std::ranges::all_of(copy.children, is_layer))
    return concat(copy.children.size(), " transformer layers");
  return main_operators(blocks, id, 2);
}

std::vector<BlockId> find_blocks(const Blocks& blocks, std::string_view pattern) {
  // As copied from a node's name, or from a picture.
  if (pattern.starts_with('/')) pattern.remove_prefix(1);
  if (pattern.ends_with('/')) pattern.remove_suffix(1);
  pattern = pattern.substr(0, pattern.rfind(" ×"));
  const NamePattern whole{dotted(pattern), NamePattern::Plain::whole};
  const NamePattern part{dotted(pattern)};
  std::vector<BlockId> found;
  int best = 1;
  const auto visit = [&](const auto& self, BlockId id, int above) -> void {
    int fit = 0;
    if (id != blocks.root() && can_be_named(blocks[id])) {
      const std::string module = dotted(blocks.module(id));
      const std::string label = dotted(block_label(blocks, id));
      Match exact = std::max(whole.match(label), whole.match(module_label(blocks, id)));
      for (std::size_t start = 0; start < module.size(); start = blocks::part_end(module, start) + 1)
        exact = std::max(exact, whole.match(module.substr(start)));
      const bool is_loose = part.match(label) != Match::none || part.match(module) != Match::none;
      fit = exact != Match::none ? 1 + static_cast<int>(exact) : is_loose ? 1 : 0;
    }
    if (fit > best) found.clear();
    best = std::max(best, fit);
    if (fit == best && fit > above) found.push_back(id);
    for (const BlockId child : blocks[id].children) self(self, child, std::max(above, fit));
  };
  visit(visit, blocks.root(), 0);
  return found;
}

Result<BlockId> find_block(const Blocks& blocks, std::string_view pattern) {
  std::vector<BlockId> found = find_blocks(blocks, pattern);
  const auto is_like_first = [&](BlockId id) {
    return blocks[id].likeness == blocks[found[0]].likeness &&
           blocks[id].work.parameters == blocks[found[0]].work.parameters;
  };
  if (!found.empty() && std::ranges::all_of(found, is_like_first)) return found[0];
  const std::string cause =
      concat(found.empty() ? "no block is named " : "several different blocks are named ", pattern);
  if (found.empty()) {
    found = blocks[blocks.root()].children;
    std::erase_if(found, [&](BlockId id) { return !can_be_named(blocks[id]); });
  }
  if (found.empty())
    return Error{.kind = ErrorKind::usage, .cause = cause, .detail = "there are only single operators"};
  found.resize(std::min<std::size_t>(found.size(), 8));
  const auto name_of = [&](BlockId id) {
    return blocks.module(id).empty() ? block_label(blocks, id) : std::string{blocks.module(id)};
  };
  return Error{.kind = ErrorKind::usage,
               .cause = cause,
               .detail = concat("there are ", join(found, "; ", name_of), "; `onnxlens cost --by block` lists all")};
}

}  // namespace onnxlens::analysis
