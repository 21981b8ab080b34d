#pragma once

#include <onnxlens/analysis/blocks.hpp>
#include <onnxlens/wire/error.hpp>
#include <string>
#include <string_view>
#include <vector>

// What blocks are called. The text may quote the model, so escape it for display.
namespace onnxlens::analysis {

/// The idiom where one matches, else the exporter's module, else the main operators. A repeat has
/// the label of one copy.
std::string block_label(const Blocks& blocks, BlockId id);

/// The last part of the block's module, if that is deeper than its parent's: "self_attn". For a repeat
/// it is without the index: "layers".
std::string module_label(const Blocks& blocks, BlockId id);

/// Up to `most` of the things in a block, those with the most work first: "Conv, Resize, Add, …".
std::string main_operators(const Blocks& blocks, BlockId id, std::size_t most);

/// The outermost blocks whose label or module fits a `NamePattern` best. In a module, `.` and `/` are the same.
std::vector<BlockId> find_blocks(const Blocks& blocks, std::string_view pattern);

/// The same, if that is one block or copies of one. Otherwise a usage error that lists some names.
Result<BlockId> find_block(const Blocks& blocks, std::string_view pattern);

}  // namespace onnxlens::analysis
