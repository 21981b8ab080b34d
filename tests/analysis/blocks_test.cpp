#include <algorithm>
#include <onnxlens/analysis/block_names.hpp>
#include <random>

#include "support/models.hpp"
#include "support/nets.hpp"

namespace onnxlens::analysis::blocks_test {
namespace {

using test::Net;
using Counts = std::vector<std::size_t>;

struct Found {
  Found(Net& net, const std::string& output) : model(test::open(net.graph.output(output))) {}

  [[nodiscard]] std::size_t count(Idiom idiom) const {
    std::size_t found = 0;
    blocks.for_each_block(blocks.root(), [&](BlockId id) { found += blocks[id].idiom == idiom ? 1 : 0; });
    return found;
  }
  /// How many copies each repeat has, parents first.
  [[nodiscard]] Counts repeats() const {
    Counts found;
    blocks.for_each_block(blocks.root(), [&](BlockId id) {
      if (blocks[id].kind == BlockKind::repeat) found.push_back(blocks[id].children.size());
    });
    return found;
  }

  schema::Model model;
  Network network{model, *infer_shapes(model)};
  Blocks blocks{network};
};

TEST_CASE("transformer layers without names fold, with the mask set aside") {
  for (const std::size_t layers : {2, 3, 12}) {
    Net net;
    std::string x = net.input("x", {1, 8, 16});
    const std::string mask = net.op("Mul", {net.input("mask", {1, 1, 8}), net.number(-1e4F)});
    for (std::size_t at = 0; at < layers; ++at) x = net.layer(x, mask, 16);
    const Found found{net, x};
    CHECK(found.repeats() == Counts{layers});
    CHECK(found.count(Idiom::attention_mask) == 1);
    for (const Idiom idiom : {Idiom::transformer_layer, Idiom::attention, Idiom::mlp, Idiom::gelu})
      CHECK(found.count(idiom) == layers);
    CHECK(found.count(Idiom::rms_norm) == 2 * layers);
  }
}

TEST_CASE("an encoder and a decoder that attends to it are two stacks") {
  Net net;
  std::string memory = net.input("source", {1, 8, 16});
  std::string x = net.input("target", {1, 8, 16});
  const std::string mask = net.input("mask", {1, 1, 8});
  for (int at = 0; at < 4; ++at) memory = net.layer(memory, mask, 16);
  memory = net.rms_norm(memory, 16);
  for (int at = 0; at < 3; ++at) x = net.layer(x, mask, 16, memory);
  CHECK(Found{net, x}.repeats() == Counts{4, 3});
}

TEST_CASE("blocks that differ in a width or an attribute are not copies") {
  Net net;
  std::string x = net.input("x", {1, 4, 8, 8});
  for (int at = 0; at < 3; ++at) x = net.residual(x, 4, 2);
  for (int at = 0; at < 2; ++at) x = net.residual(x, 4, 6);
  for (int at = 0; at < 4; ++at) x = net.residual(x, 4, 6, 2);
  CHECK(Found{net, x}.repeats() == Counts{3, 2, 4});
}

TEST_CASE("the same operators wired otherwise are not copies") {
  Net net;
  std::string x = net.input("x", {1, 4, 8, 8});
  x = net.op("Sub", {net.conv(x, 4, 4), x});
  x = net.op("Sub", {x, net.conv(x, 4, 4)});
  CHECK(Found{net, x}.repeats().empty());
}

TEST_CASE("experts side by side fold inside the layers that fold") {
  Net net;
  std::string x = net.input("x", {1, 8});
  for (int layer = 0; layer < 2; ++layer) {
    edit::Names experts;
    for (int expert = 0; expert < 5; ++expert)
      experts.push_back(net.linear(net.op("Relu", {net.linear(x, 8, 32)}), 32, 8));
    x = net.op("Sum", experts);
  }
  CHECK(Found{net, x}.repeats() == Counts{2, 5, 5});
}

TEST_CASE("an idiom is named only if its constants are right and its inside is private") {
  Net wrong;
  CHECK(Found{wrong, wrong.gelu(wrong.input("x", {4}), 0.25F)}.count(Idiom::gelu) == 0);

  Net shared;
  const std::string x = shared.input("x", {4});
  const std::string gate = shared.op("Sigmoid", {x});
  CHECK(Found{shared, shared.op("Sub", {shared.op("Mul", {x, gate}), gate})}.count(Idiom::silu) == 0);
}

TEST_CASE("copies start where a layer does, even if the first layer is odd") {
  Net net;
  const std::string mask = net.input("mask", {1, 1, 8});
  std::string x = net.input("x", {1, 8, 16});
  x = net.op("Add", {x, net.linear(net.gelu(net.linear(net.rms_norm(x, 16), 16, 64)), 64, 16)});
  for (int at = 0; at < 3; ++at) x = net.layer(x, mask, 16);
  const Found found{net, x};
  CHECK(found.repeats() == Counts{3});
  CHECK(found.count(Idiom::transformer_layer) == 3);
}

TEST_CASE("copies start where the exporter's modules do") {
  Net net;
  std::string x = net.input("x", {1, 4, 8, 8});
  for (int at = 0; at < 4; ++at) {
    net.module = "/blocks." + std::to_string(at);
    if (at > 0) x = net.residual(x, 4, 2);
    x = net.residual(x, 4, 6);
  }
  const Found found{net, x};
  found.blocks.for_each_block(found.blocks.root(), [&](BlockId id) {
    if (found.blocks[id].kind == BlockKind::repeat)
      CHECK(found.blocks.module(found.blocks[id].children[0]) == "blocks.1");
  });
  CHECK(found.repeats() == Counts{3});
}

TEST_CASE("a cache that is joined with nothing in one layer does not set that layer apart") {
  Net net;
  std::string x = net.input("x", {1, 4, 8, 8});
  for (int at = 0; at < 4; ++at) {
    std::string past = net.input("past" + std::to_string(at), {1, 4, 8, 8});
    if (at == 0) past = net.op("Concat", {past}, {{"axis", 1}});
    x = net.conv(net.op("Concat", {past, x}, {{"axis", 1}}), 8, 4);
  }
  CHECK(Found{net, x}.repeats() == Counts{4});
}

TEST_CASE("a router and the experts that it picks are a mixture") {
  Net net;
  const std::string x = net.op("Relu", {net.input("x", {6, 8})});
  const std::string scores = net.op("Softmax", {net.linear(x, 8, 5)});
  net.graph.node("TopK", {scores, net.constant(edit::int64_tensor({1}, {1}))}, {"best", "chosen"});
  edit::Names experts;
  for (std::int64_t expert = 0; expert < 5; ++expert) {
    const std::string is_chosen = net.op("Equal", {"chosen", net.constant(edit::int64_tensor({}, {expert}))});
    const std::string result = net.linear(net.op("Relu", {net.linear(x, 8, 32)}), 32, 8);
    experts.push_back(net.op("Where", {is_chosen, result, net.number(0)}));
  }
  const Found found{net, net.op("Sum", experts)};
  CHECK(found.count(Idiom::mixture_of_experts) == 1);
  CHECK(found.repeats() == Counts{5});
}

TEST_CASE("the branches on the levels of a pyramid are heads") {
  Net net;
  std::string x = net.input("x", {1, 4, 8, 8});
  edit::Names levels;
  for (std::int64_t width = 4; width < 8; ++width)
    levels.push_back(x = net.conv(net.conv(x, width, 64), 64, width + 1));
  std::int64_t width = 8;
  for (std::size_t level = 3; level-- > 0; --width) {
    x = net.op("Add", {net.conv(x, width, width - 1), levels[level]});
    for (const std::int64_t outputs : {1, 2}) net.graph.output(net.conv(net.conv(x, width - 1, 3), 3, outputs));
  }
  CHECK(Found{net, x}.count(Idiom::head) == 3);
}

TEST_CASE("experts that gather their own tokens stand between the picking and the sum") {
  Net net;
  const std::string x = net.op("Relu", {net.input("x", {6, 8})});
  const auto integer = [&](const edit::Integers& dims, std::int64_t value) {
    return net.constant(edit::int64_tensor(dims, {value}));
  };
  net.graph.node("TopK", {net.op("Softmax", {net.linear(x, 8, 4)}), integer({1}, 1)}, {"best", "chosen"});
  std::string sum = x;
  for (std::int64_t expert = 0; expert < 4; ++expert) {
    const std::string rows =
        net.op("Gather", {net.op("NonZero", {net.op("Equal", {"chosen", integer({}, expert)})}), integer({}, 0)});
    const std::string result = net.linear(net.op("Relu", {net.linear(net.op("Gather", {x, rows}), 8, 32)}), 32, 8);
    sum = net.op("ScatterND", {sum, rows, net.op("Mul", {result, net.op("Gather", {"best", rows})})});
  }
  const Found found{net, sum};
  for (const Idiom idiom : {Idiom::router, Idiom::dispatch, Idiom::combine}) CHECK(found.count(idiom) == 1);
  CHECK(found.repeats() == Counts{4});
}

TEST_CASE("a feature pyramid is one block, and the stages that it reads keep their residual blocks") {
  Net net;
  const auto pointwise = [&](const std::string& x, std::int64_t from, std::int64_t to) {
    return net.op("Conv", {x, net.weight({to, from, 1, 1})});
  };
  std::string x = net.input("x", {1, 4, 8, 8});
  edit::Names levels;
  for (std::int64_t width = 5; width < 10; ++width) {
    const std::string inner = net.op("Relu", {net.conv(x, width - 1, width)});
    levels.push_back(x = net.op("Add", {net.conv(inner, width, width), pointwise(x, width - 1, width)}));
  }
  x = pointwise(x, 9, 2);
  for (std::int64_t width = 8; width >= 5; --width) {
    const std::string resized = net.op("Resize", {x, "", net.constant(edit::float_tensor({4}, {1, 1, 1, 1}))});
    x = net.op("Add", {resized, pointwise(levels[static_cast<std::size_t>(width - 5)], width, 2)});
  }
  const Found found{net, net.conv(x, 2, 1)};
  CHECK(found.count(Idiom::residual) == 5);
  CHECK(found.count(Idiom::feature_pyramid) == 1);
}

TEST_CASE("residual blocks nested three deep are all copies") {
  Net net;
  const std::string first = net.conv(net.input("x", {1, 3, 8, 8}), 3, 4);
  std::string x = first;
  for (int outer = 0; outer < 2; ++outer) {
    std::string inner = x;
    for (int at = 0; at < 3; ++at) inner = net.op("Add", {net.conv(net.conv(inner, 4, 2), 2, 4), inner});
    x = net.op("Add", {net.conv(net.conv(inner, 4, 6), 6, 4), x});
  }
  CHECK(Found{net, net.op("Add", {net.conv(net.conv(x, 4, 5), 5, 4), first})}.repeats() == Counts{2, 3, 3});
}

TEST_CASE("an MLP takes in all its layers, and padding goes with the layer after it") {
  Net net;
  std::string x = net.input("x", {1, 3});
  for (std::int64_t width = 3; width < 7; ++width) x = net.op("Relu", {net.linear(x, width, width + 1)});
  CHECK(Found{net, x}.count(Idiom::mlp) == 1);

  Net padded;
  x = padded.conv(padded.input("x", {1, 3, 8, 8}), 3, 4);
  x = padded.op("Pad", {x, padded.constant(edit::int64_tensor({8}, {0, 0, 1, 1, 0, 0, 1, 1}))});
  const Found found{padded, padded.conv(x, 4, 5)};
  CHECK(found.blocks.nodes(found.blocks[found.blocks.root()].children.back()) == std::vector{NodeId{1}, NodeId{2}});
}

TEST_CASE("a Conformer layer, and a transformer layer with its halves side by side") {
  for (const bool is_conformer : {true, false}) {
    Net net;
    const std::string mask = net.input("mask", {1, 1, 8});
    const auto mlp = [&](const std::string& x) {
      return net.linear(net.gelu(net.linear(net.rms_norm(x, 16), 16, 64)), 64, 16);
    };
    const auto attention = [&](const std::string& x) {
      const std::string normed = net.rms_norm(x, 16);
      return net.attention(normed, normed, mask, 16);
    };
    std::string x = net.input("x", {1, 8, 16});
    for (int at = 0; at < 3 && !is_conformer; ++at) x = net.op("Add", {x, net.op("Add", {attention(x), mlp(x)})});
    for (int at = 0; at < 3 && is_conformer; ++at) {
      x = net.op("Add", {x, mlp(x)});
      x = net.op("Add", {x, attention(x)});
      x = net.op("Add", {x, net.op("Conv", {x, net.weight({8, 8, 1})})});
      x = net.rms_norm(net.op("Add", {x, mlp(x)}), 16);
    }
    CHECK(Found{net, x}.count(is_conformer ? Idiom::conformer_layer : Idiom::transformer_layer) == 3);
  }
}

TEST_CASE("a module stays together though a chain runs on into the next") {
  Net net;
  std::string a = net.input("a", {1, 4, 8, 8});
  std::string b = net.input("b", {1, 4, 8, 8});
  std::int64_t width = 4;
  for (const char* module : {"/first", "/second", "/third"}) {
    net.module = module;
    a = net.conv(a, width, width + 1);
    b = net.conv(b, width, width + 1, 2);
    ++width;
  }
  net.module.clear();
  const Found found{net, net.op("Sub", {a, b})};
  const Result<BlockId> second = find_block(found.blocks, "second");
  REQUIRE(second.ok());
  CHECK(found.blocks.nodes(*second) == std::vector{NodeId{2}, NodeId{3}});
}

TEST_CASE("a norm that other data scales and shifts is adaptive") {
  Net net;
  const std::string normed = net.op("LayerNormalization", {net.input("x", {2, 8}), net.weight({8})});
  const std::string scale = net.op("Add", {net.number(1), net.input("scale", {2, 8})});
  const Found found{net, net.op("Add", {net.op("Mul", {normed, scale}), net.input("shift", {2, 8})})};
  CHECK(found.count(Idiom::adaptive_norm) == 1);
}

TEST_CASE("the ones and zeros inside an exported group norm are not parameters") {
  Net net;
  const auto reshape = [&](const std::string& x, const edit::Integers& shape) {
    return net.op("Reshape", {x, net.constant(edit::int64_tensor({3}, shape))});
  };
  const std::string groups = reshape(net.input("x", {1, 8, 5}), {1, 2, 20});
  const std::string normed =
      reshape(net.op("InstanceNormalization", {groups, net.weight({2}), net.weight({2})}), {1, 8, 5});
  const Found found{net, net.op("Add", {net.op("Mul", {normed, net.weight({8, 1})}), net.weight({8, 1})})};
  CHECK(found.blocks[found.blocks.root()].work.parameters == 2 * 8);
}

TEST_CASE("a block is found by its module, with either separator") {
  Net net;
  std::string x = net.input("x", {1, 4, 8, 8});
  for (int at = 0; at < 12; ++at) {
    net.module = "/body/layer." + std::to_string(at);
    x = net.residual(x, 4, 2);
  }
  const Found found{net, x};
  const std::vector<BlockId> named = find_blocks(found.blocks, "body.layer.1");
  REQUIRE(named.size() == 1);
  CHECK(found.blocks.nodes(named[0]) == std::vector{NodeId{5}, NodeId{6}, NodeId{7}, NodeId{8}, NodeId{9}});
  CHECK(find_block(found.blocks, "head").error().kind == ErrorKind::usage);
}

TEST_CASE("in random graphs each vertex is in the tree once, and twins have one operator") {
  for (std::uint32_t seed = 0; seed < 150; ++seed) {
    std::mt19937 random{seed};
    Net net;
    edit::Names values{net.input("x", {1, 4})};
    const auto recent = [&] {
      return values[values.size() - 1 - random() % std::min<std::size_t>(values.size(), 1 + seed % 9)];
    };
    for (int step = 0; step < 80; ++step) {
      const std::string a = recent();
      const std::string b = recent();
      const auto choice = random() % 4;
      values.push_back(choice == 0 ? net.op("Add", {a, b}) : choice == 1 ? net.op("Relu", {a}) : net.linear(a, 4, 4));
    }
    const Found found{net, values.back()};
    const DataGraph& graph = found.network.graph();
    IdVector<VertexId, int> times(graph.vertices().size());
    found.blocks.for_each_vertex(found.blocks.root(), [&](VertexId id) { ++times[id]; });
    CHECK(std::ranges::all_of(graph.vertices(),
                              [&](VertexId id) { return times[id] == (exists(graph[id].node) ? 1 : 0); }));
    found.blocks.for_each_block(found.blocks.root(), [&](BlockId id) {
      if (found.blocks[id].kind != BlockKind::repeat) return;
      for (const auto& [vertex, twin] : found.blocks.twins(id)) CHECK(graph[vertex].role == graph[twin].role);
    });
  }
}

}  // namespace
}  // namespace onnxlens::analysis::blocks_test
