#include "node_maker.hpp"

#include <algorithm>
#include <numeric>
#include <onnxlens/wire/concat.hpp>
#include <utility>

#include "vocabulary.hpp"

namespace onnxlens::fuzz {

using schema::AttributeKind;
using schema::ElementType;

NodeMaker::NodeMaker(Random& random, edit::Names names, std::int64_t opset, bool is_main, int depth)
    : random_(random),
      names_(std::move(names)),
      opset_(opset),
      is_main_(is_main),
      depth_(depth),
      rank_(random.one_of({1, 2, 2, 3, 3, 4, 4})),
      size_(random.one_of({2, 2, 2, 4})) {}

void NodeMaker::add_node() {
  if (random_.percent(10)) return add_runtime_node();
  namespace table = analysis::onnx;
  const Signature* signature = &random_.among(table::all_signatures());
  const std::string_view name = random_.percent(45) ? common_operator(random_) : signature->name();
  if (const Signature* current = table::find_signature("", name, opset_)) signature = current;
  add_standard_node(*signature);
}

void NodeMaker::add_standard_node(const Signature& signature) {
  const auto count = [&](int least, int most) {
    return random_.between(least, most == Signature::unbounded ? least + 2 : most);
  };
  edit::NodeSpec node{
      .op = std::string{signature.name()}, .inputs = {}, .outputs = {}, .domain = std::string{signature.domain()}};
  node.inputs.resize(count(signature.min_inputs, signature.max_inputs));
  for (std::size_t at = 0; at < node.inputs.size(); ++at) {
    const analysis::onnx::Parameter* const parameter = signature.input(at);
    const bool left_out =
        parameter != nullptr && parameter->arity == analysis::onnx::Arity::optional && random_.percent(30);
    if (!left_out) node.inputs[at] = operand(parameter);
  }
  outputs_ = count(signature.min_outputs, signature.max_outputs);
  const bool takes_one_attribute = node.op == "Constant";
  for (const analysis::onnx::AttributeSignature& known : signature.attributes()) {
    if (takes_one_attribute ? node.attributes.empty() && random_.percent(25) : known.required || random_.percent(35)) {
      node.attributes.push_back(attribute(known.name(), known.kind, node));
    }
  }
  finish(std::move(node), outputs_);
}

void NodeMaker::add_runtime_node() {
  edit::NodeSpec node{
      .op = std::string{runtime_operator(random_)}, .inputs = {}, .outputs = {}, .domain = "com.microsoft"};
  node.inputs.resize(random_.between(1, 9));
  for (std::string& input : node.inputs) input = random_.percent(15) ? "" : operand(nullptr);
  for (std::size_t count = random_.below(8); count > 0; --count) {
    const std::string_view name = runtime_attribute(random_);
    const bool is_list = name.ends_with("sizes") || name.ends_with("shape");
    node.attributes.push_back(is_list ? edit::AttributeSpec{name, integers(3, 1)}
                                      : edit::AttributeSpec{name, random_.between(0, 4)});
  }
  finish(std::move(node), random_.between(1, 4));
}

void NodeMaker::add_call(const std::string& domain, const std::string& name, std::size_t inputs, std::size_t outputs) {
  edit::NodeSpec node{.op = name, .inputs = edit::Names(inputs), .outputs = {}, .domain = domain};
  for (std::string& input : node.inputs) input = operand(nullptr);
  if (random_.percent(50)) node.attributes.emplace_back("axis", any_integer(random_));
  finish(std::move(node), outputs);
}

void NodeMaker::finish(edit::NodeSpec node, std::size_t outputs) {
  node.outputs.resize(outputs);
  for (std::string& output : node.outputs) output = fresh_name();
  names_.insert(names_.end(), node.outputs.rbegin(), node.outputs.rend());
  if (random_.percent(20)) node.name = any_text(random_, "name");
  graph_.node(node);
}

std::string NodeMaker::fresh_name() {
  std::string name(3, ' ');
  for (char& letter : name) letter = static_cast<char>(random_.between('a', 'z'));
  return name;
}

std::string NodeMaker::known_name() {
  if (names_.empty()) return fresh_name();
  const std::size_t recent = std::min(names_.size(), random_.one_of<std::size_t>({1, 1, 4, 1000}));
  return names_[names_.size() - 1 - random_.below(recent)];
}

std::string NodeMaker::operand(const analysis::onnx::Parameter* parameter) {
  ElementType type = ElementType::float32;
  const auto allowed = [&] { return parameter == nullptr || parameter->types().allows(type); };
  if (!allowed() || random_.percent(25)) type = ElementType::int64;
  const bool wants_other_type = random_.percent(8);
  for (int tries = 0; tries < 30 && (!allowed() || (wants_other_type && tries == 0)); ++tries) {
    type = static_cast<ElementType>(random_.between(1, 26));
  }
  if (!names_.empty() && random_.percent(type == ElementType::float32 || !allowed() ? 55 : 35)) return known_name();
  if (is_main_ && random_.percent(type == ElementType::int64 ? 15 : 55)) {
    std::string name = fresh_name();
    graph_.input(name, allowed() ? declared_type(type) : edit::sequence_type(declared_type(ElementType::float32)));
    return name;
  }
  return constant(type == ElementType::int64 ? small_integers() : weight(type));
}

std::string NodeMaker::constant(const edit::TensorSpec& tensor) {
  std::string name = fresh_name();
  if (is_main_ && random_.percent(75)) {
    graph_.initializer(name, tensor);
  } else {
    graph_.node("Constant", {}, {name}, {{"value", tensor}});
  }
  return name;
}

edit::Integers NodeMaker::sizes() {
  edit::Integers sizes(random_.percent(65) ? rank_ : random_.below(5));
  for (std::int64_t& size : sizes) size = random_.percent(80) ? size_ : random_.one_of({1, 1, 3, 6, 0});
  return sizes;
}

edit::Integers NodeMaker::integers(std::size_t count, std::int64_t least) {
  edit::Integers values(count);
  for (std::int64_t& value : values) value = random_.percent(88) ? random_.between(least, 2) : any_integer(random_);
  return values;
}

edit::TensorSpec NodeMaker::small_integers() {
  if (random_.percent(25)) return edit::int64_tensor({}, integers(1, -1));
  const std::size_t count = random_.one_of<std::size_t>({1, 1, 2, rank_, 2 * rank_});
  return edit::int64_tensor({static_cast<std::int64_t>(count)}, integers(count, -1));
}

edit::TensorSpec NodeMaker::weight(ElementType type) {
  if (type == ElementType::string) return edit::string_tensor({2}, {"a", any_text(random_, {})});
  if (type == ElementType::float32 && random_.percent(35)) {
    edit::Numbers values(random_.one_of<std::size_t>({1, 1, rank_}));
    for (float& value : values) value = any_number(random_);
    return edit::float_tensor(values.size() == 1 ? edit::Integers{} : edit::Integers{std::ssize(values)}, values);
  }
  // Data that lies elsewhere keeps the input short.
  const edit::Integers dims = sizes();
  const bool is_small = std::reduce(dims.begin(), dims.end(), std::int64_t{1}, std::multiplies{}) <= 16;
  return is_small || random_.percent(5) ? edit::zero_tensor(dims, type)
                                        : edit::external_tensor(type, dims, "weights.bin");
}

edit::TypeSpec NodeMaker::declared_type(ElementType type) {
  edit::Dims dims;
  for (const std::int64_t size : sizes()) {
    dims.push_back(random_.percent(70)   ? edit::Dim{size}
                   : random_.percent(80) ? any_text(random_, "dim_param")
                                         : edit::Dim{});
  }
  const edit::TypeSpec tensor = random_.percent(5) ? edit::unranked_tensor_type(type) : edit::tensor_type(type, dims);
  if (random_.percent(96)) return tensor;
  return random_.percent(50) ? edit::optional_type(tensor) : edit::map_type(ElementType::int64, tensor);
}

edit::AttributeSpec NodeMaker::attribute(std::string_view name, AttributeKind kind, const edit::NodeSpec& node) {
  const std::size_t spatial = std::max<std::size_t>(rank_, 3) - 2;
  switch (kind) {
    case AttributeKind::number: return {name, any_number(random_)};
    case AttributeKind::text: return {name, std::string_view{any_text(random_, name)}};
    case AttributeKind::tensor: return {name, random_.percent(50) ? small_integers() : weight(ElementType::float32)};
    case AttributeKind::graph: return {name, body(node)};
    case AttributeKind::numbers:
      return {name, edit::Numbers(random_.one_of<std::size_t>({2, rank_}), any_number(random_))};
    case AttributeKind::texts: return {name, edit::Names(random_.between(1, 3), any_text(random_, name))};
    case AttributeKind::type: return {name, declared_type(ElementType::float32)};
    case AttributeKind::sparse_tensor:
      return {name, edit::sparse_tensor("s", sizes(), edit::float_tensor({2}, {1, 2}), integers(2, 0))};
    case AttributeKind::integers: break;
    default: return {name, name == "to" ? random_.one_of({1, 6, 7, 7, 9, 10}) : integers(1, -1)[0]};
  }
  if (name == "perm") {
    edit::Integers order(rank_);
    std::iota(order.begin(), order.end(), 0);
    std::swap(random_.among(order), order.back());
    return {name, order};
  }
  if (name == "pads") return {name, integers(2 * random_.one_of({spatial, spatial, rank_}), 0)};
  if (name == "kernel_shape" || name == "strides" || name == "dilations") return {name, integers(spatial, 1)};
  return {name, integers(random_.one_of<std::size_t>({1, 1, 2, spatial, rank_}), -1)};
}

edit::GraphBuilder NodeMaker::body(const edit::NodeSpec& node) {
  NodeMaker inner{random_, names_, opset_, false, depth_ + 1};
  const bool is_loop = node.op == "Loop";
  for (std::size_t at = 0; node.op != "If" && at < node.inputs.size(); ++at) {
    const std::string& name = inner.names_.emplace_back(fresh_name());
    if (is_loop && at < 2) {
      inner.graph_.input(name, edit::Dims{}, at == 0 ? ElementType::int64 : ElementType::boolean);
    } else {
      inner.graph_.input(name, random_.percent(50) ? declared_type(ElementType::float32) : edit::TypeSpec{});
    }
  }
  for (std::size_t count = depth_ < 2 ? random_.between(1, 3) : 0; count > 0; --count) inner.add_node();
  for (std::size_t count = outputs_ + (is_loop ? 1 : 0); count > 0; --count) inner.graph_.output(inner.known_name());
  return inner.graph_;
}

}  // namespace onnxlens::fuzz
