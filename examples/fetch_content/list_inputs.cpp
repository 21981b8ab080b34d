#include <iostream>
#include <onnxlens/schema/onnx.hpp>

int main(int argc, char** argv) {
  const auto model = onnxlens::schema::onnx::open(argc > 1 ? argv[1] : "model.onnx");
  if (!model) {
    std::cerr << model.error().message() << '\n';
    return 3;
  }
  for (const auto& input : model->inputs()) std::cout << input.name << ' ' << to_string(input.type) << '\n';
}
