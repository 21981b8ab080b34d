// Writes a model of Conv + Relu with a dynamic batch, which finds edges: build_conv conv.onnx
#include <cstdio>
#include <onnxlens/edit/builder.hpp>

int main(int argc, char** argv) {
  using namespace onnxlens::edit;

  GraphBuilder graph{"edges"};
  graph.input("image", {"batch", 1, 28, 28})
      .initializer("kernel", float_tensor({1, 1, 3, 3}, {0, -1, 0, -1, 4, -1, 0, -1, 0}))
      .initializer("bias", float_tensor({1}, {0.5F}))
      .node("Conv", {"image", "kernel", "bias"}, {"filtered"}, {{"pads", Integers{1, 1, 1, 1}}})
      .node("Relu", {"filtered"}, {"edges"})
      .output("edges", {"batch", 1, 28, 28});

  const onnxlens::Status saved =
      ModelBuilder{graph, 17}.producer("example", "1").save(argc > 1 ? argv[1] : "conv.onnx");
  if (!saved) std::fprintf(stderr, "%s\n", saved.error().message().c_str());
  return saved ? 0 : 1;
}
