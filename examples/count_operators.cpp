// count_operators MODEL prints how often each operator is used. It needs only the reader, which is
// what -DONNXLENS_CORE_ONLY=ON builds.
#include <cstdio>
#include <map>
#include <onnxlens/schema/onnx.hpp>
#include <string>

int main(int argc, char** argv) {
  using namespace onnxlens;
  if (argc != 2) return 2;
  const Result<schema::Model> model = schema::onnx::open(argv[1]);
  if (!model) {
    std::fprintf(stderr, "%s: %s\n", argv[1], model.error().message().c_str());
    return 3;
  }
  std::map<std::string, int> counts;
  for (const NodeId node : model->nodes()) ++counts[model->op(node).full_name()];
  for (const auto& [name, count] : counts) std::printf("%6d %s\n", count, name.c_str());
}
