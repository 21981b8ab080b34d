#include <latch>
#include <thread>

#include "encoded.hpp"
#include "support/folder.hpp"

namespace onnxlens {
namespace {

using namespace test::fields;

template <class M>
concept GivesInputs = requires(M&& model) {
  std::forward<M>(model).inputs();
};
template <class M>
concept GivesGraph = requires(M&& model) {
  std::forward<M>(model).graph();
};
template <class M>
concept GivesData = requires(M&& model) {
  std::forward<M>(model).data(TensorId{0});
};

static_assert(GivesInputs<const schema::Model&> && GivesGraph<schema::Model&>);
static_assert(!GivesInputs<schema::Model> && !GivesGraph<const schema::Model>, "a temporary lends no views");
static_assert(GivesData<schema::Model>, "data keeps the file alive");

TEST_CASE("inputs leave out those with an initializer") {
  edit::GraphBuilder graph;
  graph.input("x", {"batch", 2}).input("w", {2}).initializer("w", edit::zero_tensor({2}));
  graph.node("Add", {"x", "w"}, {"y"}).output("y", {"batch", 2}, schema::ElementType::float16);
  const schema::Model model = test::open(graph);
  const auto show = [](const schema::Declaration& each) { return concat(each.name, ' ', to_string(each.type)); };
  CHECK(join(model.inputs(), ",", show) == "x tensor(float)");
  CHECK(join(model.outputs(), ",", show) == "y tensor(float16)");
}

/// It reaches everything that a model works out or opens on first use.
std::string read_lazy_parts(const schema::Model& model) {
  std::string seen = concat(*model.opset_version(""), ' ', model.wiring().consumers(model.wiring().find("x")).size());
  for (const TensorId id : model.tensors()) append(seen, ' ', model.tensor(id).name, '=', model.data(id)->size());
  return seen;
}

TEST_CASE("threads may be the first to read a model, all at once") {
  // A tensor of this many fields and bytes is slow to decode, so the model remembers it.
  constexpr int count = 500;
  std::string list = sized(8, "list") + varint(1, count) + varint(2, 7) + sized(12, std::string(20'000, '.'));
  for (int at = 0; at < count; ++at) list += varint(7, at);
  edit::GraphBuilder graph;
  graph.input("x", {1}).initializer("w", edit::external_tensor(schema::ElementType::float32, {1}, "w.bin"));
  graph.node("Add", {"x", "w"}, {"y"}).output("y");
  const test::Folder folder;
  folder.write("w.bin", "abcd");
  const std::string path = folder.write("m.onnx", edit::ModelBuilder{graph}.encoded() + sized(7, sized(5, list)));

  for (int round = 0; round < 10; ++round) {
    const Result<schema::Model> model = schema::onnx::open(path);
    std::vector<std::string> seen(4);
    std::latch start{std::ssize(seen)};
    std::vector<std::thread> readers;
    readers.reserve(seen.size());
    for (std::string& each : seen) {
      readers.emplace_back([&model, &start, &each] {
        start.arrive_and_wait();
        each = read_lazy_parts(*model);
      });
    }
    for (std::thread& reader : readers) reader.join();
    for (const std::string& each : seen) CHECK(each == "17 1 w=4 list=4000");
  }
}

}  // namespace
}  // namespace onnxlens
