#include <algorithm>
#include <map>
#include <mutex>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/schema/required_inputs.hpp>
#include <utility>

namespace onnxlens::schema {
namespace {

std::vector<Declaration> decode_declarations(const Model& model, const std::vector<DeclarationId>& ids) {
  std::vector<Declaration> declarations;
  declarations.reserve(ids.size());
  for (const DeclarationId id : ids) declarations.push_back(model.declaration(id));
  return declarations;
}

}  // namespace

struct Model::State {
  wire::Bytes file;
  Index index;
  std::unique_ptr<const Source> source;
  std::string path;
  Limits limits;
  ExternalFiles external_files;
  std::once_flag wiring_built{};
  std::optional<Wiring> wiring{};
  std::once_flag imports_listed{};
  std::map<std::pair<FunctionId, std::string_view>, std::int64_t> imports{};  // The model's own have no function.
};

Model::Model(wire::Bytes file, Index index, std::unique_ptr<const Source> source, std::string path,
             const OpenOptions& options)
    : state_(new State{
          std::move(file), std::move(index), std::move(source), path, options.limits, {std::move(path), options}}),
      index_(&state_->index),
      source_(state_->source.get()) {}

const std::string& Model::path() const& { return state_->path; }
const wire::Bytes& Model::file() const& { return state_->file; }
const Limits& Model::limits() const& { return state_->limits; }
const ExternalFiles& Model::external_files() const& { return state_->external_files; }

const Wiring& Model::wiring() const& {
  std::call_once(state_->wiring_built, [this] { state_->wiring.emplace(*this); });
  return *state_->wiring;
}

std::optional<std::int64_t> Model::opset_version(std::string_view domain, GraphId graph) const {
  auto& imports = state_->imports;
  std::call_once(state_->imports_listed, [&] {
    // Of several imports of one domain, onnx and ONNX Runtime both take the last.
    for (const Opset& opset : header().opsets) imports[{no<FunctionId>, opset.domain}] = opset.version;
    for (const FunctionId id : functions()) {
      for (const Opset& opset : function(id).opsets) imports[{id, opset.domain}] = opset.version;
    }
  });
  for (const FunctionId owner : {index_->graphs[graph].function, no<FunctionId>}) {
    if (const auto found = imports.find({owner, domain}); found != imports.end()) return found->second;
  }
  // Imports came with IR 3; earlier files use the first version of ai.onnx.
  if (header().opsets.empty() && domain.empty() && header().ir_version.value_or(3) < 3) return 1;
  return std::nullopt;
}

std::vector<DeclarationId> Model::required_inputs() const {
  RequiredInputs inputs{*this};
  for (const TensorId id : graph().initializers) inputs.see_initializer(tensor_name(id));
  return inputs.remaining();
}

std::vector<Declaration> Model::inputs() const& { return decode_declarations(*this, required_inputs()); }
std::vector<Declaration> Model::outputs() const& { return decode_declarations(*this, graph().outputs); }

GraphId Model::graph_of(NodeId id) const {
  if (graph().nodes.contains(id)) return main_graph;
  const auto after = std::ranges::upper_bound(index_->graphs, id, {}, [](const Graph& each) { return each.nodes[0]; });
  return to_id<GraphId>(static_cast<std::size_t>(after - index_->graphs.begin()) - 1);
}

IdRange<GraphId> Model::bodies(NodeId id) const {
  const auto found = std::ranges::lower_bound(index_->bodies, id, {}, [](const auto& entry) { return entry.first; });
  return found != index_->bodies.end() && found->first == id ? found->second : IdRange<GraphId>{};
}

std::vector<PathStep> Model::path_to(NodeId id) const& {
  std::vector<PathStep> steps;
  for (std::string_view attribute; exists(id);) {
    const Graph& around = graph(graph_of(id));
    steps.push_back({around.nodes.position(id), attribute});
    id = around.owner;
    if (exists(id)) attribute = around.attribute_name.substr(0, longest_in_path);
  }
  std::ranges::reverse(steps);
  return steps;
}

std::optional<Attribute> Model::attribute(NodeId id, std::string_view name) const& {
  for (const AttributeId each : attributes(id)) {
    if (attribute_name(each) == name) return attribute(each);
  }
  return std::nullopt;
}

Result<wire::Bytes> Model::data(TensorId id) const {
  const Tensor stored = tensor(id);
  const auto fault = [&](ErrorKind kind, const std::string& cause) {
    return Error{kind, "tensor " + std::string{stored.name} + " " + cause};
  };
  if (stored.storage == Storage::sparse) return fault(ErrorKind::failed, "is sparse");
  if (traits(stored.type).bits == 0) return fault(ErrorKind::failed, "does not hold numbers of a known type");
  const std::optional<std::uint64_t> needed = stored.bytes();
  if (!needed) return fault(ErrorKind::malformed, "has a negative dimension, or a size that overflows");

  const auto wrong_size = [&](std::uint64_t size) {
    return fault(ErrorKind::malformed, concat("holds ", size, " bytes, but its shape needs ", *needed));
  };
  if (stored.storage == Storage::raw && stored.stored_bytes != *needed) return wrong_size(stored.stored_bytes);
  if (stored.skipped) return skipped_payload(stored);

  Result<wire::Bytes> bytes = file().slice(stored.raw);
  if (stored.storage == Storage::typed) bytes = source_->typed_data(id);
  if (stored.storage == Storage::external) {
    ExternalRange range = stored.external;
    range.length = range.length.value_or(*needed);
    bytes = external_files().bytes(range);
  }
  if (bytes && bytes->size() != *needed) return wrong_size(bytes->size());
  return bytes;
}

}  // namespace onnxlens::schema
