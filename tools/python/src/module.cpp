// The module itself, and opening a model.
#include <onnxlens/analysis/summary.hpp>
#include <onnxlens/export/messages.hpp>
#include <onnxlens/schema/open.hpp>

#include "keywords.hpp"

namespace onnxlens::python {
namespace {

schema::OpenOptions open_options(const nb::kwargs& given) {
  Keywords keywords{given};
  schema::OpenOptions options;
  keywords.read("mmap", options.map);
  keywords.read("partial", options.partial);
  keywords.read("external_data", options.external_data);
  keywords.read("data_dir", options.data_dir);
  schema::Limits& limits = options.limits;
  keywords.read("max_nesting", limits.max_nesting);
  keywords.read("max_call_depth", limits.max_call_depth);
  keywords.read("max_nodes", limits.max_nodes);
  keywords.read("max_rank", limits.max_rank);
  keywords.read("max_piped", limits.max_piped);
  keywords.finish();
  if (limits.max_nesting > schema::Limits::highest_nesting ||
      limits.max_call_depth > schema::Limits::highest_call_depth) {
    throw Failure{{ErrorKind::usage, concat("max_nesting is at most ", schema::Limits::highest_nesting,
                                            ", and max_call_depth at most ", schema::Limits::highest_call_depth)},
                  ""};
  }
  return options;
}

Handle handle_of(Result<schema::Model> result, const schema::OpenOptions& options, const std::string& name,
                 nb::handle stamp) {
  if (!result) throw Failure{exporter::with_advice(result.error(), options), name};
  const auto opened = std::make_shared<Opened>(Opened{*std::move(result), name, nb::borrow(stamp)});
  const schema::Model& model = opened->model;
  for (const OperatorId id : model.operators()) opened->op_names.push_back(text_of(model.op(id).name));
  if (model.header().missing_bytes > 0) warn(exporter::what_arrived(model), name);
  return {opened};
}

Handle open_path(nb::handle path, nb::handle name, nb::handle stamp, const nb::kwargs& given) {
  const schema::OpenOptions options = open_options(given);
  const auto file = path_of(converted<std::string>(path));
  const auto given_name = converted<std::string>(name);
  const auto open = [&]() -> Result<schema::Model> {
    Result<schema::Model> model = schema::open(file, options);
    return model ? std::move(model) : exporter::with_guess_at_path(model.error(), given_name);
  };
  return handle_of(without_gil(open), options, given_name, stamp);
}

Handle open_bytes(nb::handle data, nb::handle stamp, const nb::kwargs& given) {
  const schema::OpenOptions options = open_options(given);
  const wire::Bytes bytes = bytes_of(data);
  return handle_of(without_gil([&] { return schema::read(bytes, options); }), options, "<bytes>", stamp);
}

nb::dict header_of(const Handle& self) {
  const schema::Header& header = self.model().header();
  nb::dict opsets;
  for (const schema::Opset& opset : header.opsets) opsets[text_of(schema::domain_name(opset.domain))] = opset.version;
  nb::dict fields;
  fields["format"] = text_of(header.format);
  fields["ir_version"] = header.ir_version;
  fields["producer_name"] = text_of(header.producer_name);
  fields["producer_version"] = text_of(header.producer_version);
  fields["model_version"] = header.model_version;
  fields["domain"] = text_of(header.domain);
  fields["doc_string"] = text_of(header.doc);
  fields["opsets"] = opsets;
  fields["metadata"] = dict_of(header.metadata);
  return fields;
}

nb::dict totals_of(const Handle& self) {
  const analysis::Summary summary = without_gil([&] { return analysis::summarise(self.model()); });
  nb::dict operators;
  for (const analysis::OperatorCount& each : summary.operators) operators[text_of(each.name)] = each.nodes;
  nb::dict fields;
  fields["operators"] = operators;
  fields["parameters"] = summary.weights.parameters;
  return fields;
}

}  // namespace
}  // namespace onnxlens::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace onnxlens::python;
  // Any library that keeps an array until the process ends would set these off.
  nb::set_leak_warnings(false);
  bind_errors();
  module.attr("version") = ONNXLENS_VERSION;
  module.def("open_path", open_path);
  module.def("open_bytes", open_bytes);

  nb::class_<Handle> model{module, "Model"};
  model.def("header", header_of).def("totals", totals_of);
  model.def_prop_ro("stamp", [](const Handle& self) { return self.opened->stamp; });
  bind_graphs(module, model);
  bind_tensors(module, model);
  bind_reports(model);
  bind_pictures(module, model);
  bind_plans(module);
  bind_builder(module);
}
