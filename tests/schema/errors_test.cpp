#include "encoded.hpp"

namespace onnxlens::test::fields {
namespace {

using namespace std::string_literals;

Error error_in(std::string file, const schema::OpenOptions& options = {}) {
  const Result<schema::Model> model = try_read(std::move(file), options);
  REQUIRE_FALSE(model.ok());
  return model.error();
}

TEST_CASE("a file that is cut short names the byte, the field and what is missing") {
  const std::string file = varint(1, 8) + sized(7, sized(5, "") + sized(5, sized(8, "w") + sized(9, "12345678")));
  CHECK(error_in(file.substr(0, file.size() - 5)).message() ==
        "cut short at byte 11 in graph.initializer[1].raw_data "
        "(needs 8 bytes, has 3; at least 5 bytes of the file are missing)");
}

TEST_CASE("a fault is found in every kind of message, with its offset and path") {
  struct Case {
    std::vector<std::uint32_t> fields;
    std::string_view path;
  };
  const std::vector<Case> cases{
      {{7}, "graph"},
      {{8}, "opset_import[0]"},
      {{14}, "metadata_props[0]"},
      {{26}, "configuration[0]"},
      {{20, 2, 1}, "training_info[0].algorithm.node[0]"},
      {{25, 7, 5}, "functions[0].node[0].attribute[0]"},
      {{25, 11, 5}, "functions[0].attribute_proto[0].t"},
      {{25, 12, 2}, "functions[0].value_info[0].type"},
      {{7, 1, 9}, "graph.node[0].metadata_props[0]"},
      {{7, 1, 10, 2, 4, 2},
       "graph.node[0].device_configurations[0].sharding_spec[0].sharded_dim[0].simple_sharding[0]"},
      {{7, 1, 5, 6, 1}, "graph.node[0].attribute[0].g.node[0]"},
      {{7, 1, 5, 15, 9}, "graph.node[0].attribute[0].type_protos[0].optional_type"},
      {{7, 1, 5, 22, 2}, "graph.node[0].attribute[0].sparse_tensor.indices"},
      {{7, 5, 13}, "graph.initializer[0].external_data[0]"},
      {{7, 5, 3}, "graph.initializer[0].segment"},
      {{7, 15, 1}, "graph.sparse_initializer[0].values"},
      {{7, 14, 2}, "graph.quantization_annotation[0].quant_parameter_tensor_names[0]"},
      {{7, 11, 2, 1, 2, 1}, "graph.input[0].type.tensor_type.shape.dim[0]"},
      {{7, 12, 4}, "graph.output[0].metadata_props[0]"},
      {{7, 13, 2, 5, 2, 4}, "graph.value_info[0].type.map_type.value_type.sequence_type"},
  };
  for (const Case& each : cases) {
    std::string file(1, '\0');
    for (std::size_t at = each.fields.size(); at-- > 0;) file = sized(each.fields[at], file);
    file = varint(1, 8) + file;
    CHECK(error_in(file) ==
          Error{ErrorKind::malformed, "not a protobuf field", file.size() - 1, std::string{each.path}});
  }
}

TEST_CASE("a field that runs past its message is malformed, not cut short") {
  const Error error = error_in(sized(7, sized(1, "\x1a\x05n")) + sized(6, "more than enough"));
  CHECK(error.kind == ErrorKind::malformed);
  CHECK(error.offset == 4);
  CHECK(error.path == "graph.node[0].name");
}

TEST_CASE("a packed list must hold whole numbers") {
  CHECK(error_in(sized(7, sized(5, sized(4, "\1\2\3\4\5")))).path == "graph.initializer[0].float_data");
  CHECK(error_in(sized(7, sized(5, sized(10, "\1\2\3\4")))).path == "graph.initializer[0].double_data");
  CHECK(error_in(sized(7, sized(5, sized(1, "\x80")))).path == "graph.initializer[0].dims");
  CHECK(error_in(sized(7, sized(1, sized(5, sized(8, "\1\x80"))))).path == "graph.node[0].attribute[0].ints");
}

TEST_CASE("messages may nest 100 deep, in graphs and in types") {
  const auto nested_types = [](int sequences) {
    std::string type;
    for (int level = 0; level < sequences; ++level) type = sized(4, sized(1, type));
    return sized(7, sized(11, sized(2, sized(6, "") + type)));
  };
  CHECK(try_read(nested_types(48)).ok());
  CHECK(error_in(nested_types(49)).kind == ErrorKind::limit);

  const auto nested_graphs = [](std::string graph) {
    for (int level = 0; level < 33; ++level) graph = sized(1, sized(5, sized(6, graph)));
    return sized(7, graph);
  };
  CHECK(try_read(nested_graphs("")).ok());
  CHECK(error_in(nested_graphs(sized(1, ""))).kind == ErrorKind::limit);
  CHECK(error_in(nested_graphs(sized(1, ""))).message().size() < 300);
  CHECK(try_read(nested_graphs(sized(1, "")), {.limits = {.max_nesting = 101}}).ok());
}

TEST_CASE("a graph that is cut at any byte is an error that counts the missing bytes, or opens in part") {
  std::string graph;
  for (int node = 0; node < 12; ++node) graph += sized(1, sized(4, "Relu") + sized(5, sized(1, "a") + fixed(2, 1)));
  const std::string file = varint(1, 8) + sized(7, graph);
  const std::size_t start = file.size() - graph.size();
  for (std::size_t size = start; size < file.size(); ++size) {
    const Error error = error_in(file.substr(0, size));
    CHECK(error.kind == ErrorKind::truncated);
    CHECK(*error.offset < size);
    CHECK(error.detail.find(concat("at least ", file.size() - size, " byte")) != std::string::npos);
    const schema::Model part = read_model(file.substr(0, size), {.partial = true});
    CHECK(part.nodes().size() == (size - start) / (graph.size() / 12));
    CHECK(part.header().missing_bytes == file.size() - size);
  }
}

TEST_CASE("a file that is plainly something else is named") {
  const std::vector<std::pair<std::string, std::string_view>> cases{
      {"", "empty"},
      {"version https://git-lfs.github.com/spec/v1\n", "Git LFS"},
      {"\xef\xbb\xbf\n  <!DOCTYPE HTML>\n<title>404</title>", "HTML"},
      {"<html lang=\"en\">", "HTML"},
      {"PK\3\4\x14\0"s, "zip"},
      {"\x1f\x8b\x08\0"s, "gzip"},
      {"GGUF\3\0\0\0"s, "GGUF"},
      {"\x1c\0\0\0TFL3"s, "TensorFlow Lite"},
      {"\x40\1\0\0\0\0\0\0{\"w\":"s, "safetensors"},
      {"{\"error\": \"not found\"}", "JSON"},
      {"ir_version: 8\ngraph {}", "text form"},
      {"Entry not found", "text"},
      {std::string(5000, '\0'), "zero bytes"},
      {varint(1, 8) + sized(2, "maker"), "no graph"},
  };
  for (const auto& [contents, verdict] : cases) {
    const Error error = error_in(contents);
    CHECK(error.kind == ErrorKind::wrong_format);
    CHECK_MESSAGE(error.cause.find(verdict) != std::string::npos, error.cause);
  }
}

}  // namespace
}  // namespace onnxlens::test::fields
