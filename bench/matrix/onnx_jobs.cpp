// The jobs that onnx's C++ library can do.
#undef ONNX_API  // These headers define it; the generated ones alone do not.
#include <fcntl.h>
#include <google/protobuf/util/message_differencer.h>
#include <onnx/checker.h>
#include <onnx/defs/printer.h>
#include <onnx/shape_inference/implementation.h>
#include <unistd.h>

#include <iostream>

#include "job_main.hpp"

namespace {

/// Freeing the model is no part of a job.
onnx::ModelProto& load(const std::string& path) {
  auto* const model = new onnx::ModelProto;
  if (!model->ParseFromFileDescriptor(::open(path.c_str(), O_RDONLY))) std::_Exit(3);
  return *model;
}

void info(const Arguments& arguments) {
  std::map<std::string, int> counts;
  for (const onnx::NodeProto& node : load(arguments.model).graph().node()) ++counts[node.op_type()];
  for (const auto& [name, count] : counts) std::cout << name << ' ' << count << '\n';
}

void nodes(const Arguments& arguments) {
  for (const onnx::NodeProto& node : load(arguments.model).graph().node()) std::cout << node << '\n';
}

void weights(const Arguments& arguments) {
  for (const onnx::TensorProto& tensor : load(arguments.model).graph().initializer()) {
    std::cout << tensor.name();
    for (const std::int64_t size : tensor.dims()) std::cout << ' ' << size;
    std::cout << '\n';
  }
}

void shapes(const Arguments& arguments) {
  onnx::ModelProto& model = load(arguments.model);
  onnx::shape_inference::InferShapes(model);
  for (const onnx::ValueInfoProto& value : model.graph().value_info()) std::cout << value << '\n';
}

void check_full(const Arguments& arguments) {
  onnx::ModelProto& model = load(arguments.model);
  onnx::checker::check_model(model);
  onnx::shape_inference::InferShapes(model, onnx::OpSchemaRegistry::Instance(), {true, 1, false});
}

void diff(const Arguments& arguments) {
  std::cout << google::protobuf::util::MessageDifferencer::Equals(load(arguments.model), load(arguments.other));
}

void edit(const Arguments& arguments) {
  onnx::ModelProto& model = load(arguments.model);
  model.add_metadata_props()->set_key("a");
  const int file = ::creat("peer.onnx", 0644);
  if (!model.SerializeToFileDescriptor(file) || ::fsync(file) != 0) std::_Exit(3);
}

}  // namespace

int main(int count, char** words) {
  const auto check = [](const Arguments& arguments) { onnx::checker::check_model(load(arguments.model)); };
  return run_job({{"info", info},
                  {"nodes", nodes},
                  {"weights", weights},
                  {"shapes", shapes},
                  {"check", check},
                  {"check-full", check_full},
                  {"diff", diff},
                  {"edit", edit}},
                 count, words);
}
