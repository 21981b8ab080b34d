#include "plans.hpp"
#include "support/fields.hpp"
#include "support/folder.hpp"

namespace onnxlens::edit {
namespace {

using test::fields::sized;
using test::fields::varint;

const Numbers thousand_sevens(1000, 7);

std::string adding(const TensorSpec& weight) {
  GraphBuilder graph;
  graph.input("x", {1000}).initializer("w", weight).node("Add", {"x", "w"}, {"y"}).output("y", {1000});
  return ModelBuilder{graph}.encoded();
}

void check_sevens(const std::string& path, std::string_view name, schema::Storage storage) {
  const Result<schema::Model> model = schema::onnx::open(path);
  REQUIRE(model.ok());
  CHECK(model->tensor(TensorId{0}).storage == storage);
  CHECK(test::numbers_in(*model, model->wiring().find(name)) == std::vector<double>(1000, 7));
}

}  // namespace

TEST_CASE("a model past the limit gets external data, and says so") {
  const test::Folder folder;
  const Plan plan = test::plan_of(adding(float_tensor({1000}, thousand_sevens)));
  for (const WeightPlace place : {WeightPlace::keep, WeightPlace::inside}) {
    const Result<Saved> saved = save(plan, folder / "out.onnx", {place, 4000});
    REQUIRE(saved.ok());
    CHECK(saved->bytes <= 4000);
    CHECK(saved->notes.at(0).find("2 GiB") != std::string::npos);
    check_sevens(folder / "out.onnx", "w", schema::Storage::external);
  }
  CHECK(save(plan, folder / "tiny.onnx", {WeightPlace::keep, 50}).error().kind == ErrorKind::limit);
  CHECK(folder.entries() == 3);
}

TEST_CASE("a renamed weight keeps its own encoding and unknown fields") {
  std::string unpacked;
  for (const float number : thousand_sevens) unpacked += test::fields::fixed(4, number);
  const std::string unknown = sized(99, "of the tensor");
  Plan plan = test::plan_of(adding({wire::Writer{}.raw(varint(1, 1000) + varint(2, 1) + unpacked + unknown)}));
  REQUIRE(apply(plan, {.rename_tensors = {{"w", "sevens"}}}).ok());
  const test::Folder folder;
  REQUIRE(save(plan, folder / "out.onnx").ok());
  check_sevens(folder / "out.onnx", "sevens", schema::Storage::typed);
  CHECK(folder.read("out.onnx").find(unpacked) != std::string::npos);
  CHECK(folder.read("out.onnx").find(unknown) != std::string::npos);
}

TEST_CASE("a Constant's tensor that comes in two parts moves as one") {
  const std::string tensor = sized(5, varint(1, 1000) + varint(2, 1)) +
                             sized(5, sized(9, wire::as_text(std::as_bytes(std::span{thousand_sevens}))));
  GraphBuilder graph;
  graph.node("Constant", {}, {"y"}, {AttributeSpec{wire::Writer{}.raw(sized(1, "value") + tensor + varint(20, 4))}})
      .output("y", {1000});
  Plan plan = test::plan_of(ModelBuilder{graph}.encoded());
  REQUIRE(simplify(plan).ok());
  const test::Folder folder;
  REQUIRE(save(plan, folder / "out.onnx", {WeightPlace::external}).ok());
  check_sevens(folder / "out.onnx", "y", schema::Storage::external);
}

TEST_CASE("a file cannot pass one tensor off as another with the skeleton's own field") {
  const std::string forged = varint((1U << 29) - 1, 0);
  GraphBuilder graph;
  graph.initializer("w", float_tensor({1000}, thousand_sevens))
      .initializer("v", {wire::Writer{}.raw(float_tensor({1}, {3}).message.encoded() + forged)})
      .node("Add", {"w", "v"}, {"y"})
      .output("y", {1000});
  Plan plan = test::plan_of(ModelBuilder{graph}.encoded());
  REQUIRE(apply(plan, {.rename_tensors = {{"y", "z"}}}).ok());
  const schema::Model model = test::saved_model(plan);
  CHECK(test::numbers_in(model, model.wiring().find("v")) == std::vector<double>{3});
  CHECK(model.file().text().find(forged) != std::string::npos);
}

TEST_CASE("changes add up on one plan") {
  Plan plan = test::plan_of(adding(float_tensor({1000}, Numbers(1000, 14))));
  REQUIRE(apply(plan, {.scales = {{"w", 0.25}}, .metadata = {{"a", "1"}}}).ok());
  REQUIRE(apply(plan, {.scales = {{"w", 2}}, .metadata = {{"b", "2"}}}).ok());
  const schema::Model model = test::saved_model(plan);
  CHECK(model.header().metadata == std::vector<schema::Property>{{"a", "1"}, {"b", "2"}});
  CHECK(test::numbers_in(model, model.wiring().find("w")) == std::vector<double>(1000, 7));
}

}  // namespace onnxlens::edit
