#include "grower.hpp"

#include <algorithm>
#include <map>
#include <onnxlens/schema/onnx_proto.hpp>
#include <onnxlens/wire/concat.hpp>
#include <utility>

#include "node_maker.hpp"

namespace onnxlens::fuzz {
namespace {

namespace proto = schema::onnx::proto;

bool is_function(const Field& body) { return body.type == &proto::function::message; }

wire::Tag node_tag(const Field& body) { return is_function(body) ? proto::function::node : proto::graph::node; }

edit::Names names_in(Field& body) {
  edit::Names names;
  if (is_function(body)) {
    for (const Field* input : body.all(proto::function::input)) names.push_back(input->bytes);
  } else {
    for (Field* weight : body.all(proto::graph::initializer)) names.push_back(weight->text(proto::tensor::name));
    for (Field* input : body.all(proto::graph::input)) names.push_back(input->text(proto::value_info::name));
  }
  for (Field* node : body.all(node_tag(body))) {
    for (const Field* output : node->all(proto::node::output)) names.push_back(output->bytes);
  }
  return names;
}

std::int64_t opset_of(Field& model) {
  for (Field* opset : model.all(proto::model::opset_import)) {
    const Field* const version = opset->find(proto::opset::version);
    if (version != nullptr && opset->text(proto::opset::domain).empty())
      return static_cast<std::int64_t>(version->number);
  }
  return 17;
}

/// Most analyses pass over nodes that no output needs.
void make_output(Field& body, const std::string& name) {
  if (is_function(body)) return body.set_text(proto::function::output, name);
  Field* const last = body.find(proto::graph::output);
  Field& output = last == nullptr ? body.fields.emplace_back() : *last;
  output = {.tag = proto::graph::output, .type = &proto::value_info::message};
  output.set_text(proto::value_info::name, name);
}

void append_nodes(Field& body, const NodeMaker& maker, Random& random) {
  Field piece = parse(maker.graph().message().encoded(), proto::graph::message);
  for (Field& field : piece.fields) {
    if (field.tag == proto::graph::name) continue;
    if (field.tag == proto::graph::node) field.tag = node_tag(body);
    body.fields.push_back(std::move(field));
  }
  if (!maker.names().empty() && random.percent(80)) make_output(body, maker.names().back());
}

void define_function(Field& model, Random& random) {
  Field function{.tag = proto::model::functions, .type = &proto::function::message};
  function.set_text(proto::function::name, concat('F', random.below(4)));
  function.set_text(proto::function::domain, "local");
  function.set_text(proto::function::attribute, "axis");
  function.fields.push_back({proto::function::input, 0, "a"});
  if (random.percent(50)) function.fields.push_back({proto::function::input, 0, "b"});
  for (const Field* opset : model.all(proto::model::opset_import)) {
    function.fields.emplace_back(*opset).tag = proto::function::opset_import;
  }
  NodeMaker maker{random, names_in(function), opset_of(model), false};
  maker.add_node();
  append_nodes(function, maker, random);
  for (Field* message : messages_in(function)) {
    if (message->type != &proto::attribute::message || !random.percent(30)) continue;
    message->set_text(proto::attribute::ref_attr_name, "axis");
  }
  model.fields.push_back(std::move(function));
}

/// Appends copies of the last nodes, each fed by the one before, as the layers of a network are.
void repeat_last_nodes(Field& body, Random& random) {
  std::vector<Field> layer;
  for (const Field* node : body.all(node_tag(body))) layer.push_back(*node);
  if (layer.empty()) return;
  layer.erase(layer.begin(), layer.end() - random.between(1, std::min<std::int64_t>(std::ssize(layer), 12)));
  const std::string entry = layer.front().text(proto::node::input);
  std::string exit = layer.back().text(proto::node::output);
  const std::size_t stack = random.below(100);
  const bool named = random.percent(50);
  const bool parallel = random.percent(15);
  for (std::int64_t copy = 0, copies = random.between(1, 4); copy < copies; ++copy) {
    std::map<std::string, std::string> renamed{{entry, parallel ? entry : exit}};
    for (Field node : layer) {
      for (Field* input : node.all(proto::node::input)) {
        if (renamed.contains(input->bytes)) input->bytes = renamed[input->bytes];
      }
      for (Field* output : node.all(proto::node::output)) {
        exit = renamed[output->bytes] = concat(output->bytes.substr(0, 6), stack, copy);
        output->bytes = exit;
      }
      if (named) node.set_text(proto::node::name, concat("/s", stack, "/layers.", copy, '/', exit));
      body.fields.push_back(std::move(node));
    }
  }
  make_output(body, exit);
}

Field empty_model(Random& random) {
  edit::GraphBuilder graph;
  graph.input("x", {"batch", 2, 2});
  edit::ModelBuilder model{graph, random.one_of({1, 6, 9, 11, 13, 17, 18, 21, 23, 25}),
                           random.one_of({3, 8, 8, 10, 13})};
  model.opset("com.microsoft", 1).opset("ai.onnx.ml", random.between(1, 5)).opset("local", 1);
  return parse(model.encoded(), proto::model::message);
}

}  // namespace

void grow(Field& model, Random& random) {
  if (model.find(proto::model::graph) == nullptr || random.percent(4)) model = empty_model(random);
  if (random.percent(4)) define_function(model, random);

  Field* const main = model.find(proto::model::graph);
  std::vector<Field*> bodies = messages_in(model);
  std::erase_if(bodies, [](const Field* each) { return each->type != &proto::graph::message && !is_function(*each); });
  Field& body = *(random.percent(60) ? main : random.among(bodies));
  if (random.percent(8)) return repeat_last_nodes(body, random);

  edit::Names names = names_in(body);
  if (&body != main && !is_function(body) && random.percent(30)) names = names_in(*main);
  NodeMaker maker{random, std::move(names), opset_of(model), &body == main};
  if (const std::vector<Field*> functions = model.all(proto::model::functions);
      !functions.empty() && random.percent(35)) {
    Field& callee = *random.among(functions);
    maker.add_call(callee.text(proto::function::domain), callee.text(proto::function::name),
                   callee.all(proto::function::input).size(), callee.all(proto::function::output).size());
  } else {
    maker.add_node();
  }
  append_nodes(body, maker, random);
}

}  // namespace onnxlens::fuzz
