// Finds the paths of the exporter's machine in doc strings and metadata.
#include "context.hpp"

namespace onnxlens::analysis::lints {
namespace {

bool is_path_character(char c) {
  return static_cast<unsigned char>(c) > ' ' && std::string_view{"\"'`,;()[]{}<>=|"}.find(c) == std::string_view::npos;
}

/// Scopes such as "/encoder/layer.0/Add" start with a slash too, so it takes a known root or a file's extension.
bool is_local_path(std::string_view word) {
  const bool has_drive = word.size() > 3 && (word[0] | 0x20) >= 'a' && (word[0] | 0x20) <= 'z' && word[1] == ':' &&
                         (word[2] == '\\' || (word[2] == '/' && word[3] != '/'));
  if (has_drive || word.starts_with("file:///")) return true;
  if (!word.starts_with('/') || word.starts_with("//")) return false;
  for (const char* root : {"/home/", "/Users/", "/root/", "/tmp/", "/mnt/", "/media/", "/opt/", "/usr/", "/var/",
                           "/srv/", "/scratch/", "/workspace/", "/content/", "/kaggle/", "/Volumes/"}) {
    if (word.starts_with(root)) return true;
  }
  word = word.substr(0, word.find(':'));  // A line number may follow.
  for (const char* extension : {".py", ".ipynb", ".pt", ".pth", ".ckpt", ".safetensors", ".bin", ".onnx", ".pb", ".h5",
                                ".tflite", ".yaml", ".yml", ".json", ".txt", ".csv"}) {
    if (word.ends_with(extension)) return word.rfind('/') != 0;
  }
  return false;
}

/// The first absolute path of a POSIX or Windows machine in the text; empty if there is none.
std::string_view first_local_path(std::string_view text) {
  for (std::size_t at = text.find_first_of("/\\"); at != std::string_view::npos; at = text.find_first_of("/\\", at)) {
    std::size_t start = at;
    while (start > 0 && is_path_character(text[start - 1])) --start;
    while (at < text.size() && is_path_character(text[at])) ++at;
    if (const std::string_view word = text.substr(start, at - start); is_local_path(word)) return word;
  }
  return {};
}

/// The places of one sort that hold a local path, and the first such path.
struct PathFinder {
  Group places;
  std::string_view example;

  bool look(std::string_view doc, std::span<const schema::Property> metadata, Subject subject = {}) {
    std::string_view path = first_local_path(doc);
    for (const schema::Property& entry : metadata) path = path.empty() ? first_local_path(entry.value) : path;
    if (path.empty()) return false;
    if (places.count == 0) example = path;
    places.add(subject);
    return true;
  }

  void report(Context& context, std::string_view noun, std::string_view where, Fix fix) const {
    if (places.count == 0) return;
    context.report(places.finding(kinds::local_path,
                                  concat(counted(places.count, noun), where, " with a path such as ", quote(example)),
                                  std::move(fix)));
  }
};

void lint_model_paths(Context& context) {
  const schema::Header& header = context.model.header();
  PathFinder fields;
  Fix fix{"edit"};
  if (fields.look(header.doc, {})) append_flag(fix, "--doc", "");
  for (const schema::Property& entry : header.metadata) {
    if (fields.look(entry.value, {}) && fields.places.count <= 16) append_flag(fix, "--remove-meta", entry.key);
  }
  fields.report(context, "field", " of the model's metadata", fix.size() > 1 ? fix : Fix{});
}

}  // namespace

void lint_local_paths(Context& context) {
  const schema::Model& model = context.model;
  lint_model_paths(context);
  PathFinder nodes;
  for (const NodeId id : model.nodes()) {
    const schema::Node node = model.node(id);
    nodes.look(node.doc, node.metadata, {id});
  }
  nodes.report(context, "node", "", {"edit", "--strip-traces"});

  PathFinder graphs;
  PathFinder tensors;
  for (const GraphId id : model.graphs()) {
    const schema::Graph& graph = model.graph(id);
    if (!graphs.look(graph.doc, graph.metadata)) graphs.look(graph.name, {});
    for (const auto* declarations : {&graph.inputs, &graph.outputs, &graph.inner_values}) {
      for (const DeclarationId each : *declarations) {
        const schema::Declaration declared = model.declaration(each);
        tensors.look(declared.doc, declared.metadata, {.tensor = declared.name});
      }
    }
  }
  for (const TensorId id : model.tensors()) {
    const schema::Tensor tensor = model.tensor(id);
    tensors.look(tensor.doc, model.tensor_metadata(id), {.tensor = tensor.name});
  }
  graphs.report(context, "graph", "", {});
  tensors.report(context, "tensor", "", {});
}

}  // namespace onnxlens::analysis::lints
