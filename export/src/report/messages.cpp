#include <onnxlens/export/messages.hpp>
#include <onnxlens/export/text.hpp>

namespace onnxlens::exporter {

std::string message_line(std::string_view message) { return shortened(message, 1000); }

Error with_advice(Error error, const schema::OpenOptions& options) {
  if (!options.partial && error.kind == ErrorKind::truncated && error.path.starts_with("graph."))
    append(error.detail, error.detail.empty() ? "" : "; ", "--partial uses what arrived");
  return error;
}

std::string what_arrived(const schema::Model& model) {
  const schema::Graph& graph = model.graph();
  return concat("cut short by at least ", counted(model.header().missing_bytes, "byte"), "; using the ",
                counted(graph.nodes.size(), "node"), " and ", counted(graph.initializers.size(), "initializer"),
                " that arrived", graph.inputs.empty() ? ", without the list of inputs and outputs" : "");
}

std::string what_was_unread(const analysis::Diff& diff) {
  return concat("the values of ", counted(diff.weights_unread, "weight"),
                " were not compared: ", diff.unread_reason->message());
}

}  // namespace onnxlens::exporter
