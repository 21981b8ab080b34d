#include <algorithm>
#include <onnxlens/export/make_diagram.hpp>

#include "support/models.hpp"
#include "support/nets.hpp"

namespace onnxlens::exporter::diagram_test {
namespace {

using test::Net;
using Counts = std::vector<std::uint32_t>;

Result<Diagram> try_to_draw(const schema::Model& model, const DiagramOptions& options) {
  return make_diagram(model, *analysis::infer_shapes(model), options);
}

Diagram draw(const schema::Model& model, const DiagramOptions& options = {}) {
  Result<Diagram> diagram = try_to_draw(model, options);
  REQUIRE_MESSAGE(diagram.ok(), diagram.error().message());
  return *std::move(diagram);
}

std::size_t count(const Diagram& diagram, BoxKind kind) {
  return static_cast<std::size_t>(std::ranges::count(diagram.boxes, kind, &Box::kind));
}

const Box& labelled(const Diagram& diagram, std::string_view label) {
  const auto found = std::ranges::find(diagram.boxes, label, &Box::label);
  REQUIRE_MESSAGE(found != diagram.boxes.end(), label);
  return *found;
}

bool connects(const Diagram& diagram, std::string_view from, std::string_view to) {
  return std::ranges::any_of(diagram.edges, [&](const Edge& edge) {
    return diagram.boxes[edge.from].label == from && diagram.boxes[edge.to].label == to;
  });
}

Counts repeats(const Diagram& diagram) {
  Counts found;
  for (const Box& box : diagram.boxes) {
    if (box.repeat > 1) found.push_back(box.repeat);
  }
  return found;
}

schema::Model transformer(int layers) {
  Net net;
  std::string x = net.input("x", {1, 8, 16});
  const std::string mask = net.input("mask", {1, 1, 8});
  for (int at = 0; at < layers; ++at) {
    net.module = "/layers." + std::to_string(at);
    x = net.layer(x, mask, 16);
  }
  return test::open(net.graph.output(x));
}

/// Relu, Tanh, Sigmoid, Exp and Log in a row, giving t0 to t4.
schema::Model five_operators() {
  Net net;
  std::string x = net.input("x", {2});
  for (const char* type : {"Relu", "Tanh", "Sigmoid", "Exp", "Log"}) x = net.op(type, {x});
  return test::open(net.graph.output(x));
}

TEST_CASE("ops hides shape arithmetic, and raw hides nothing") {
  Net net;
  const std::string x = net.input("x", {"n", 4});
  const schema::Model model =
      test::open(net.graph.output(net.op("Reshape", {net.op("Relu", {x}), net.op("Shape", {x})})));
  const Diagram ops = draw(model, {.detail = Detail::ops});
  CHECK(ops.hidden == std::vector{NodeId{1}});
  CHECK(std::ranges::count(ops.edges, "n×4", &Edge::label) == 1);
  const Diagram raw = draw(model, {.detail = Detail::raw});
  CHECK(raw.hidden.empty());
  CHECK(connects(raw, "Shape", "Reshape"));
}

TEST_CASE("a quantize and dequantize pair is a mark on the operator before it") {
  Net net;
  const std::string scale = net.number(0.1F);
  const std::string quantized = net.op("QuantizeLinear", {net.op("Relu", {net.input("x", {2})}), scale});
  const Diagram diagram = draw(test::open(net.graph.output(net.op("DequantizeLinear", {quantized, scale}))));
  CHECK(labelled(diagram, "Relu").mark == "uint8");
  CHECK(labelled(diagram, "Relu").nodes.size() == 3);
  CHECK(count(diagram, BoxKind::output) == 1);
}

TEST_CASE("edges pass into and out of the branches of an If") {
  edit::GraphBuilder yes;
  edit::GraphBuilder otherwise;
  yes.node("Relu", {"x"}, {"a"}).output("a");
  otherwise.node("Tanh", {"x"}, {"b"}).output("b");
  edit::GraphBuilder graph;
  graph.input("x", {2}).input("c", {}, edit::ElementType::boolean);
  graph.node("If", {"c"}, {"y"}, {{"then_branch", yes}, {"else_branch", otherwise}}).output("y");
  const Diagram diagram = draw(test::open(graph));
  CHECK(count(diagram, BoxKind::frame) == 3);
  CHECK(connects(diagram, "c", "If"));
  for (const char* inner : {"Relu", "Tanh"}) CHECK((connects(diagram, "x", inner) && connects(diagram, inner, "y")));
}

TEST_CASE("an overview folds the layers, and each box in the frame lists all copies") {
  const Diagram diagram = draw(transformer(6));
  CHECK(labelled(diagram, "Transformer layer").repeat == 6);
  CHECK(labelled(diagram, "RMSNorm").nodes.size() == 6 * 6);
  CHECK(diagram.hidden.empty());
}

TEST_CASE("an overview of a graph without any structure still fits a page") {
  for (const bool is_wide : {false, true}) {
    Net net;
    edit::Names values{net.input("x", {1, 1})};
    for (std::int64_t width = 2; width < 300; ++width) {
      const std::string source =
          is_wide
              ? net.input("in" + std::string(static_cast<std::size_t>(width % 7), 'x') + std::to_string(width * width),
                          {1, width - 1})
              : values.back();
      values.push_back(net.op(width % 3 == 0 ? "Relu" : "Tanh", {net.linear(source, width - 1, width)}));
    }
    const Diagram diagram =
        draw(test::open(net.graph.output(is_wide ? net.op("Concat", values, {{"axis", 1}}) : values.back())));
    const Size size = lay_out(diagram)->size;
    CHECK(diagram.boxes.size() - count(diagram, BoxKind::frame) <= 60);
    CHECK(size.width <= 1100);
    CHECK(size.height <= 1600);
  }
}

TEST_CASE("steering opens, closes and sets apart blocks") {
  const schema::Model model = transformer(7);
  CHECK(labelled(draw(model, {.depth = 0}), "Transformer layer").kind == BoxKind::block);
  CHECK(labelled(draw(model, {.depth = 1}), "Attention").kind == BoxKind::block);
  CHECK(labelled(draw(model, {.depth = 2}), "Attention").kind == BoxKind::frame);
  CHECK(labelled(draw(model, {.collapse = {"attention"}}), "Attention").kind == BoxKind::block);
  CHECK(labelled(draw(model, {.expand = {"RMSNorm"}}), "Pow").nodes.size() == 7);
  CHECK(repeats(draw(model, {.expand = {"layers.2"}})) == Counts{2, 4});
  CHECK(labelled(draw(model, {.highlight = {"Erf"}}), "GELU").highlighted == true);
  CHECK(repeats(draw(model, {.expand = {"/layers.2/"}})) == Counts{2, 4});
  CHECK(try_to_draw(model, {.detail = Detail::ops, .depth = 1}).error().kind == ErrorKind::usage);
  CHECK(try_to_draw(model, {.expand = {"nothing"}}).error().kind == ErrorKind::usage);
}

bool says(const Diagram& diagram, std::string_view text) {
  return std::ranges::any_of(diagram.boxes, [&](const Box& box) {
    return std::ranges::any_of(box.lines,
                               [&](const std::string& line) { return line.find(text) != std::string::npos; });
  });
}

TEST_CASE("a block gives a dynamic size as a fraction, and a frame of copies only what holds for all") {
  Net net;
  const auto halve = [&](const std::string& x, std::int64_t from) {
    return net.op("Conv", {x, net.weight({4, from, 3, 3})},
                  {{"pads", edit::Integers(4, 1)}, {"strides", edit::Integers(2, 2)}});
  };
  std::string x = halve(net.input("x", {1, 3, "height", "width"}), 3);
  for (int at = 0; at < 3; ++at) {
    const std::string small = net.conv(halve(x, 4), 4, 2);
    x = net.conv(net.op("GlobalAveragePool", {small}), 2, 4);
    x = net.op("Mul", {x, net.weight({1, 4, 16, 16})});
  }
  const Diagram diagram = draw(test::open(net.graph.output(x)), {.depth = 1});
  CHECK(repeats(diagram) == Counts{3});
  CHECK(says(diagram, "1×4×(height/2)×(width/2)"));
  CHECK_FALSE(says(diagram, "height/4"));
}

TEST_CASE("a part of a model has the tensors at its border as inputs and outputs") {
  const schema::Model model = five_operators();
  for (const DiagramOptions& options :
       {DiagramOptions{.from = {"t0"}, .to = {"t3"}}, DiagramOptions{.around = "Sigmoid", .hops = 1}}) {
    const Diagram diagram = draw(model, options);
    CHECK(diagram.hidden == std::vector{NodeId{0}, NodeId{4}});
    CHECK(connects(diagram, "t0", "Tanh"));
    CHECK(connects(diagram, "Exp", "t3"));
    CHECK(diagram.boxes.size() == 5);
  }
  const schema::Model layers = transformer(4);
  CHECK(draw(layers, {.focus = "layers.1"}).hidden.size() == layers.nodes().size() / 4 * 3);
}

}  // namespace
}  // namespace onnxlens::exporter::diagram_test
