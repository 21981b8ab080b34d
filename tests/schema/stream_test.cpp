#include <algorithm>
#include <cstring>
#include <string>

#include "support/models.hpp"

namespace onnxlens::schema {
namespace {

using edit::GraphBuilder;
using edit::ModelBuilder;

/// Hands out `bytes` at most `piece` at a time, as a pipe may.
Result<Model> piped(std::string_view bytes, const OpenOptions& options, std::size_t piece = 1000) {
  const auto source = [&](std::span<std::byte> into) -> Result<std::size_t> {
    const std::size_t count = bytes.copy(reinterpret_cast<char*>(into.data()), std::min(into.size(), piece));
    bytes.remove_prefix(count);
    return count;
  };
  return onnx::read_stream(source, options);
}

/// One weight above the usual threshold, in each place that can hold one, and a small one.
std::string model_with_large_weights() {
  const edit::TensorSpec large = edit::raw_tensor(ElementType::uint8, {100'000}, std::string(100'000, '\7'));
  GraphBuilder body;
  body.node("Constant", {}, {"c"}, {{"value", large}}).output("c");
  GraphBuilder graph;
  graph.initializer("large", large).initializer("small", edit::int64_tensor({2}, {3, 4}));
  graph.node("If", {"x"}, {"y"}, {{"then_branch", body}}).input("x", {1}).output("y");
  return ModelBuilder{graph}.encoded();
}

TEST_CASE("a payload that was stepped over keeps its length, and reading it is an error") {
  const std::string bytes = model_with_large_weights();
  for (const std::uint64_t memory : {std::uint64_t{0}, std::uint64_t{1} << 20}) {
    const Result<Model> model = piped(bytes, {.stream = {.keep_payloads = false, .memory = memory}});
    REQUIRE(model.ok());
    CHECK(model->file().size() == bytes.size());
    REQUIRE(model->tensors().size() == 3);
    for (const TensorId id : model->tensors()) {
      const Tensor tensor = model->tensor(id);
      CHECK(tensor.stored_bytes == (tensor.name == "small" ? 16 : 100'000));
      CHECK(tensor.skipped == (tensor.name != "small"));
      CHECK(model->data(id).ok() == (tensor.name == "small"));
      if (tensor.skipped) CHECK(tensor.raw.empty());
    }
  }
}

TEST_CASE("a stream whose payloads are kept gives the file, byte for byte") {
  const std::string bytes = model_with_large_weights();
  for (const std::uint64_t memory : {std::uint64_t{0}, std::uint64_t{1} << 20}) {
    const Result<Model> model = piped(bytes, {.stream = {.memory = memory}}, 777);
    REQUIRE(model.ok());
    CHECK(model->file().text() == bytes);
  }
}

TEST_CASE("an error after a skipped payload has the offset that it has in the file") {
  const std::string bytes = model_with_large_weights();
  const Result<Model> model = piped(bytes + '\0' + std::string(50'000, 'x'), {.stream = {.keep_payloads = false}});
  REQUIRE_FALSE(model.ok());
  CHECK(model.error().offset == bytes.size());
}

TEST_CASE("an endless stream is refused") {
  using namespace std::string_view_literals;
  for (const std::string_view pattern : {"\0"sv, "y\n"sv, "\x08\x08"sv, "\x0b\x08\x01"sv, "\x0b"sv, ":\n"sv, "r\0"sv}) {
    std::size_t given = 0;
    const auto source = [&](std::span<std::byte> into) -> Result<std::size_t> {
      for (std::byte& byte : into) byte = static_cast<std::byte>(pattern[given++ % pattern.size()]);
      return into.size();
    };
    CHECK_FALSE(onnx::read_stream(source, {.limits = {.max_piped = 1}}).ok());
    CHECK(given < 2 << 20);
  }
}

TEST_CASE("every prefix of a model gives a result or a one-line error, the same from a pipe") {
  GraphBuilder body;
  body.node("Relu", {"x"}, {"r"}).output("r");
  GraphBuilder graph;
  graph.node("Add", {"x", "w"}, {"s"}).node("If", {"s"}, {"y"}, {{"then_branch", body}, {"else_branch", body}});
  graph.initializer("w", edit::float_tensor({2}, {1, 2})).input("x", {"batch", 2}).output("y");
  const std::string whole =
      ModelBuilder{graph}.function({"local", "F", {"a"}, {"b"}, {{"Neg", {"a"}, {"b"}}}}).encoded();

  std::size_t most_nodes = 0;
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    const std::string prefix = whole.substr(0, size);
    for (const bool partial : {false, true}) {
      const Result<Model> read = onnx::read(wire::Bytes::owning(prefix), {.partial = partial});
      const Result<Model> streamed = piped(prefix, {.partial = partial}, 3);
      REQUIRE(read.ok() == streamed.ok());
      if (!read) {
        CHECK(read.error() == streamed.error());
        CHECK(read.error().message().find('\n') == std::string::npos);
        CHECK(read.error().offset.value_or(0) <= size);
      } else if (partial) {
        CHECK(read->header().missing_bytes <= whole.size() - size);
        CHECK(read->wiring().order(main_graph).size() >= most_nodes);
        most_nodes = read->graph().nodes.size();
      }
    }
  }
  CHECK(most_nodes == 2);
}

}  // namespace
}  // namespace onnxlens::schema
