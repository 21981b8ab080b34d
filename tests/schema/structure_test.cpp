#include "encoded.hpp"

namespace onnxlens::test::fields {
namespace {

std::string node_of(std::string_view op, std::string_view more = {}) { return sized(4, op).append(more); }

std::string body_attribute(std::string_view name, std::string_view graph) {
  return sized(5, sized(1, name) + sized(6, graph) + varint(20, 5));
}

std::string operator_names(const schema::Model& model, GraphId graph = main_graph) {
  return join(model.graph(graph).nodes, " ", [&](NodeId id) { return model.op(id).full_name(); });
}

schema::Model with_input(std::string_view value_info) { return with_graph(sized(11, value_info)); }

schema::Type input_type(const schema::Model& model) { return model.declaration(model.graph().inputs[0]).type; }

TEST_CASE("every field of the model's header is read, in any order, and the last scalar wins") {
  const schema::Model model =
      read_model(entry(14, "k", "v") + sized(8, sized(1, "ai.onnx") + varint(2, 12)) + sized(7, "") + varint(1, 3) +
                 sized(2, "old") + sized(2, "maker") + sized(3, "1.0") + sized(4, "org") + varint(5, -4) +
                 sized(6, "doc") + sized(8, varint(2, 13)) + sized(8, sized(1, "my") + varint(2, 2)) + sized(20, "") +
                 sized(26, sized(1, "pair") + varint(2, 2) + sized(3, "a") + sized(3, "b")) + varint(1, 11));
  const schema::Header& header = model.header();
  CHECK(header.ir_version == 11);
  CHECK(concat(header.producer_name, header.producer_version, header.domain, header.doc) == "maker1.0orgdoc");
  CHECK(header.model_version == -4);
  CHECK(header.metadata == std::vector<schema::Property>{{"k", "v"}});
  CHECK(header.training_steps == 1);
  CHECK(header.configurations.at(0).device_count == 2);
  CHECK(join(header.configurations.at(0).devices, "") == "ab");
  CHECK(model.opset_version("") == 13);
  CHECK(model.opset_version("my") == 2);
  CHECK_FALSE(model.opset_version("other"));
  CHECK(header.unknown_fields == 0);
}

TEST_CASE("only a file from before IR 3 has an opset without importing one") {
  CHECK(read_model(varint(1, 1) + sized(7, "")).opset_version("") == 1);
  CHECK_FALSE(read_model(varint(1, 3) + sized(7, "")).opset_version(""));
}

TEST_CASE("a graph that comes in several parts is merged") {
  const schema::Model model = read_model(sized(7, sized(1, node_of("A")) + sized(2, "first") + sized(10, "doc")) +
                                         varint(1, 8) + sized(7, sized(2, "second") + sized(1, node_of("B"))));
  CHECK(operator_names(model) == "A B");
  CHECK(model.graph().name == "second");
  CHECK(model.graph().doc == "doc");
}

TEST_CASE("unknown fields, groups and known numbers of another wire type are skipped and counted") {
  const std::string strange = sized(900, "\xff") + "\x93\x06" + varint(1, 1) + "\x94\x06" + fixed(4, 1);
  const schema::Model model = read_model(strange + sized(7, strange + sized(1, node_of("A", strange))));
  CHECK(operator_names(model) == "A");
  CHECK(model.header().domain.empty());
  CHECK(model.header().unknown_fields == 9);
}

TEST_CASE("a node keeps its omitted inputs, its remarks and the spelling of its domain") {
  const schema::Model model =
      with_graph(sized(1, node_of("Clip", sized(1, "x") + sized(2, "y") + sized(1, "") + sized(1, "max") +
                                              sized(3, "n") + sized(6, "doc") + sized(7, "ai.onnx") +
                                              entry(9, "k", "v") + sized(10, sized(1, "pair")))) +
                 sized(1, node_of("Clip")) + sized(1, node_of("Clip", sized(7, "my") + sized(8, "fast"))));
  const schema::Node node = model.node(NodeId{0});
  CHECK(join(node.inputs, ",") == "x,,max");
  CHECK(concat(node.outputs[0], node.name, node.doc, node.domain, node.configurations[0]) == "yndocai.onnxpair");
  CHECK(node.metadata[0] == schema::Property{"k", "v"});
  CHECK(operator_names(model) == "Clip Clip my.Clip:fast");
  CHECK(model.operators().size() == 2);
}

TEST_CASE("bodies know their owners, and the main graph's nodes keep their indices") {
  const std::string inner = sized(1, node_of("Relu")) + sized(1, node_of("Neg"));
  const std::string branch = node_of("If", body_attribute("then", "") + body_attribute("else", inner));
  const schema::Model model =
      with_graph(sized(1, node_of("Loop", body_attribute("body", sized(1, branch)))) + sized(1, node_of("Abs")));
  CHECK(operator_names(model) == "Loop Abs");
  CHECK(model.bodies(NodeId{1}).empty());
  const GraphId body = model.bodies(NodeId{0})[0];
  const IdRange<GraphId> branches = model.bodies(model.graph(body).nodes[0]);
  REQUIRE(branches.size() == 2);
  CHECK(model.graph(branches[1]).parent == body);
  const NodeId last = model.graph(branches[1]).nodes[1];
  CHECK(model.graph_of(last) == branches[1]);
  CHECK(join(model.path_to(last), " ", [](auto step) { return concat(step.index, step.attribute); }) ==
        "0body 0else 1");
}

TEST_CASE("a call finds its function by domain, name and overload") {
  const std::string common = sized(1, "F") + sized(10, "my") + sized(4, "x") + sized(5, "y") + sized(6, "alpha");
  const std::string fast = common + sized(13, "fast") + sized(7, node_of("Relu")) + sized(9, varint(2, 9)) +
                           sized(11, sized(1, "beta") + varint(3, 5) + varint(20, 2)) + sized(8, "doc");
  const schema::Model model =
      read_model(sized(25, common) + sized(25, fast) + sized(8, varint(2, 17)) +
                 sized(7, sized(1, node_of("F", sized(7, "my") + sized(8, "fast"))) + sized(1, node_of("F"))));
  REQUIRE(model.op(NodeId{0}).function == FunctionId{1});
  CHECK_FALSE(exists(model.op(NodeId{1}).function));
  const schema::Function& function = model.function(FunctionId{1});
  const schema::Graph& body = model.graph(function.body);
  CHECK(operator_names(model, function.body) == "Relu");
  CHECK(concat(model.declaration_name(body.inputs[0]), model.declaration(body.outputs[0]).name, body.doc) == "xydoc");
  CHECK(join(function.attribute_names, "") == "alpha");
  CHECK(model.attribute(function.attribute_defaults.at(0)).integer == 5);
  CHECK(model.opset_version("", function.body) == 9);
  CHECK(model.opset_version("", model.function(FunctionId{0}).body) == 17);
}

TEST_CASE("an input with a dense or sparse initializer need not be fed") {
  const schema::Model model =
      with_graph(sized(11, sized(1, "w")) + sized(11, sized(1, "x")) + sized(11, sized(1, "s")) +
                 sized(5, sized(8, "x") + sized(8, "w")) + sized(15, sized(1, sized(8, "s"))));
  CHECK(join(model.required_inputs(), " ", [&](DeclarationId id) { return model.declaration_name(id); }) == "x");
}

TEST_CASE("every kind of type has ONNX Runtime's spelling") {
  const auto spelled = [&](const std::string& type) { return to_string(input_type(with_input(sized(2, type)))); };
  const std::string floats = sized(1, varint(1, 1));
  CHECK(spelled(floats) == "tensor(float)");
  CHECK(spelled(sized(8, varint(1, 11))) == "sparse_tensor(double)");
  CHECK(spelled(sized(4, sized(1, sized(5, varint(1, 7) + sized(2, floats))))) == "seq(map(int64,tensor(float)))");
  CHECK(spelled(sized(9, sized(1, floats))) == "optional(tensor(float))");
  CHECK(spelled(sized(7, sized(1, "my") + sized(2, "Thing"))) == "opaque(my,Thing)");
  CHECK(spelled(sized(1, varint(1, 99))) == "tensor(unknown)");
  CHECK(spelled(sized(30, "")) == "unknown");
}

TEST_CASE("types merge, and of a oneof the last member stays") {
  const auto with_dim = [](const std::string& dim) { return sized(2, sized(1, sized(2, sized(1, dim)))); };
  const schema::Model model =
      with_input(sized(2, sized(1, varint(1, 6))) + with_dim(varint(1, 3) + sized(3, "DATA_BATCH") + sized(2, "n")) +
                 with_dim(sized(2, "m") + varint(1, -1)) + with_dim(""));
  const schema::Type merged = input_type(model);
  CHECK(merged.element == schema::ElementType::int32);
  CHECK(merged.shape == std::vector<schema::Dimension>{{std::nullopt, "n", "DATA_BATCH"}, {-1}, {}});

  CHECK_FALSE(input_type(with_input(with_dim(varint(1, 3)) + sized(2, sized(4, "") + sized(1, varint(1, 1))))).shape);
  CHECK(input_type(with_input(sized(2, sized(1, sized(2, ""))))).shape == std::vector<schema::Dimension>{});
}

}  // namespace
}  // namespace onnxlens::test::fields
