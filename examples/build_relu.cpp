// Writes a model of one Relu: build_relu relu.onnx
#include <cstdio>
#include <onnxlens/edit/builder.hpp>

int main(int argc, char** argv) {
  using namespace onnxlens::edit;

  GraphBuilder graph{"relu"};
  graph.input("x", {1, 3}).node("Relu", {"x"}, {"y"}).output("y", {1, 3});

  const onnxlens::Status saved = ModelBuilder{graph}.save(argc > 1 ? argv[1] : "relu.onnx");
  if (!saved) std::fprintf(stderr, "%s\n", saved.error().message().c_str());
  return saved ? 0 : 1;
}
