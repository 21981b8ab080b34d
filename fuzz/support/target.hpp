#pragma once

#include <onnxlens/export/output.hpp>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/stream.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "mutator.hpp"
#include "random.hpp"

// What a file in targets/ needs. It defines `mutation_mix` and `run`.
namespace onnxlens::fuzz {

void run(std::string_view input);

/// Stops with a finding unless `holds`.
void require(bool holds, std::string_view what);
void require_same(std::string_view first, std::string_view second, std::string_view what);

/// One JSON document, in UTF-8.
void require_json(std::string_view text);
/// UTF-8 with no control character but line ends and tabs, so that it is safe on a terminal.
void require_printable(std::string_view text);

/// What `write(output)` writes.
template <class Write>
std::string written(Write write) {
  exporter::Output output;
  write(output);
  return output.take();
}

/// Hands out `bytes` in pieces of random sizes, as a pipe does.
wire::ByteSource pipe_of(std::string_view bytes);

/// A folder with `weights.bin`, `sub/weights.bin`, a FIFO, and links to a file outside it that is
/// full of `secret`. It is removed when the process ends.
const std::string& model_folder();
inline constexpr std::string_view secret = "SECRET!!";

/// The input as a model that lies in `model_folder`, cut short or not; nothing if it cannot be opened.
std::optional<schema::Model> open_model(std::string_view input);

/// A target's choice of options. It follows `model_version` and the number of nodes, so most mutations keep it.
inline Random choices_for(const schema::Model& model) {
  return Random{static_cast<std::uint64_t>(model.header().model_version) + model.nodes().size()};
}

}  // namespace onnxlens::fuzz
