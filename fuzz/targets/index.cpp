// The ONNX reader and what `info`, `nodes` and `weights` print: in memory, from a file and from a pipe.
#include <algorithm>
#include <onnxlens/export/listing.hpp>
#include <onnxlens/export/node_report.hpp>
#include <onnxlens/export/summary_report.hpp>
#include <onnxlens/export/weight_report.hpp>
#include <onnxlens/schema/elements.hpp>
#include <onnxlens/schema/onnx.hpp>
#include <onnxlens/wire/file.hpp>

#include "../support/target.hpp"

namespace onnxlens::fuzz {
namespace {

using exporter::Output;
using schema::Model;

/// All that a reading command says in JSON. The few values that it shows are kept in a pipe too.
std::string describe(const Result<Model>& opened) {
  if (!opened) return opened.error().message();
  const Model& model = *opened;
  const analysis::Summary summary = analysis::summarise(model);
  std::string all;
  for (const std::string& json :
       {written([&](Output& out) {
          exporter::SummaryReport{"m", model, summary}.write_json(out);
        }),
        written([&](Output& out) { exporter::NodeReport{.model = model, .max_values = 16}.write_json(out); }),
        written([&](Output& out) { exporter::write_weight_list_json(out, model, schema::weight_ids(model)); })}) {
    require_json(json);
    all += json;
  }
  return all;
}

void print_for_people(const Model& model, Random& random) {
  const analysis::Summary summary = analysis::summarise(model);
  const exporter::SummaryReport report{"m", model, summary, random.percent(20)};
  analysis::NodeFilter filter;
  if (random.percent(30))
    filter.names.emplace_back(model.header().producer_name.empty() ? "*a?*" : model.header().producer_name);
  if (random.percent(20)) filter.tensors.emplace_back(model.graph().name);
  if (random.percent(10)) filter.operators = {"conv", "Re*"};
  require_printable(written([&](Output& out) {
    random.percent(50) ? report.write_text(out) : report.write_markdown(out);
    exporter::NodeReport{model}.write_text(out, analysis::find_nodes(model, filter));
    exporter::write_weight_list_text(out, model, schema::weight_ids(model));
    if (random.percent(20)) exporter::write_listing(out, model);
  }));
}

void check_wiring(const Model& model) {
  const schema::Wiring& wiring = model.wiring();
  for (const GraphId graph : model.graphs()) {
    const IdRange<NodeId> nodes = model.graph(graph).nodes;
    std::vector<bool> placed(nodes.size());
    for (const NodeId node : wiring.order(graph)) {
      require(model.graph_of(node) == graph && !placed[nodes.position(node)], "the order holds each node once");
      require(model.path_to(node).back().index == nodes.position(node), "a path ends at its node");
      wiring.for_each_read(node, [&](ValueId value) {
        require(std::ranges::binary_search(wiring.consumers(value), node), "a reader is among the consumers");
        const NodeId producer = wiring.value(value).producer;
        require(!nodes.contains(producer) || placed[nodes.position(producer)] || exists(wiring.node_on_cycle(graph)),
                "producers come first");
      });
      placed[nodes.position(node)] = true;
    }
  }
}

void check_payloads(const Model& model, const Model& other) {
  for (const TensorId id : model.tensors()) {
    const schema::Tensor tensor = model.tensor(id);
    require(model.strings(id) == other.strings(id) && model.tensor_metadata(id) == other.tensor_metadata(id),
            "strings and metadata are kept");
    const Result<wire::Bytes> data = model.data(id);
    const Result<wire::Bytes> again = other.data(id);
    require(again.ok() == (data.ok() && !other.tensor(id).skipped), "only a skipped payload is lost");
    if (!again) continue;
    require_same(data->text(), again->text(), "elements are the same however the model was read");
    require(tensor.storage != schema::Storage::external || data->text().find(secret) == std::string_view::npos,
            "no hidden file, and none outside the folder, is read");
    other.file().done_with(other.file().span());
    if (data->size() > 0) static_cast<void>(schema::number_at(tensor.type, data->span(), *tensor.elements() - 1));
  }
}

/// How many numbers a list held is not known once it has been stepped over.
bool lost_a_list(const Model& model) {
  return std::ranges::any_of(model.tensors(), [&](TensorId id) {
    const schema::Tensor tensor = model.tensor(id);
    return tensor.skipped && tensor.storage == schema::Storage::typed;
  });
}

/// A real file costs more than all the rest, so most inputs come through a pipe.
Result<Model> open_another_way(std::string_view input, schema::OpenOptions options, Random& random) {
  options.stream = {.keep_payloads = random.percent(25), .large_payload = 0};
  if (random.percent(94)) return schema::onnx::read_stream(pipe_of(input), options);
  const std::string path = model_folder() + "/.m.onnx";
  require(wire::write_file(path, input).ok(), "the model can be saved");
  options.map = random.percent(70);
  options.data_dir.clear();
  return schema::onnx::open(path, options);
}

}  // namespace

const MutationMix mutation_mix{.bytes = 15, .growth = 12};

void run(std::string_view input) {
  Random random{input};
  schema::OpenOptions options{
      .partial = random.percent(50), .external_data = random.percent(95), .data_dir = model_folder()};
  if (random.percent(10))
    options.limits = {.max_nesting = static_cast<std::uint32_t>(random.below(12)), .max_nodes = 20, .max_rank = 3};

  const Result<Model> model = schema::onnx::read(wire::Bytes::borrowing(wire::as_bytes(input)), options);
  const Result<Model> other = open_another_way(input, options, random);
  // A pipe stops at a fault that the index may never reach: behind a limit, or in a part that is cut short.
  if (!other && (model ? model->header().missing_bytes > 0 : options.partial || model.error().kind == ErrorKind::limit))
    return;
  if (!other || !lost_a_list(*other))
    require_same(describe(model), describe(other), "a file and a pipe give the same result");
  if (!model) return require(model.error().kind != ErrorKind::io, "the indexer and the validator agree");
  print_for_people(*model, random);
  check_wiring(*model);
  check_payloads(*model, *other);
}

}  // namespace onnxlens::fuzz
