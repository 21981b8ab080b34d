// The edits. A `_core.Plan` changes in place; `_plan.py` sees to it that only one caller at a time has it.
#include <onnxlens/edit/changes.hpp>
#include <onnxlens/edit/extract.hpp>
#include <onnxlens/edit/merge.hpp>
#include <onnxlens/edit/simplify.hpp>
#include <onnxlens/export/simplify_report.hpp>
#include <onnxlens/wire/choice.hpp>

#include "keywords.hpp"

namespace onnxlens::python {
namespace {

void read_graph_changes(Keywords& keywords, edit::Changes& changes) {
  keywords.read_pairs("rename", changes.rename_tensors);
  keywords.read_pairs("rename_nodes", changes.rename_nodes);
  keywords.read("unique_node_names", changes.unique_node_names);
  keywords.read("sort", changes.sort_nodes);
  keywords.read("strip_traces", changes.strip_traces);
  keywords.for_each_entry("attributes", [&](nb::handle place, nb::handle value) {
    changes.attributes.push_back({converted<std::string>(place[0]), converted<std::string>(place[1])});
    if (!value.is_none()) changes.attributes.back().typed = nb::cast<const edit::AttributeSpec&>(value);
  });
  keywords.for_each_entry("weights", [&](nb::handle name, nb::handle encoded) {
    schema::npy::Array array{.type = element_type_of(encoded[0]), .dims = {}, .data = bytes_of(encoded[2])};
    for (const std::int64_t size : converted<std::vector<std::int64_t>>(encoded[1])) array.dims.push_back(size);
    changes.weights.push_back({converted<std::string>(name), std::move(array)});
  });
  keywords.read_pairs("scale", changes.scales);
}

void read_interface_changes(Keywords& keywords, edit::Changes& changes) {
  keywords.read("add_outputs", changes.add_outputs);
  keywords.read("drop_outputs", changes.drop_outputs);
  keywords.read("add_inputs", changes.add_inputs);
  keywords.read("drop_inputs", changes.drop_inputs);
  keywords.read("freeze_weights", changes.freeze_weights);
  keywords.read_pairs("types", changes.types);
  keywords.read("store_shapes", changes.store_shapes);
  keywords.for_each_entry("dynamic", [&](nb::handle place, nb::handle name) {
    changes.dynamic_axes.push_back(
        {converted<std::string>(place[0]), converted<std::int64_t>(place[1]), converted<std::string>(name)});
  });
  const analysis::ShapeOptions bindings = keywords.bindings();
  changes.dims = bindings.dims;
  changes.shapes = bindings.shapes;
}

void read_header_changes(Keywords& keywords, edit::Changes& changes) {
  keywords.for_each_entry("metadata", [&](nb::handle key, nb::handle value) {
    if (value.is_none()) return changes.remove_metadata.push_back(converted<std::string>(key));
    changes.metadata.push_back({converted<std::string>(key), converted<std::string>(value)});
  });
  keywords.read("producer_name", changes.producer);
  keywords.read("producer_version", changes.producer_version);
  keywords.read("model_version", changes.model_version);
  keywords.read("doc_string", changes.doc);
}

edit::SaveOptions placement_named(const std::string& word) {
  using Place = edit::WeightPlace;
  return {value_of(choose<Place>(
      "the place of the weights", word,
      {{"keep", Place::keep}, {"external", Place::external}, {"inline", Place::inside}, {"strip", Place::stripped}}))};
}

class PlanRef {
 public:
  explicit PlanRef(const Handle& source)
      : name_(source.name()), plan_(value_of(without_gil([&] { return edit::Plan::of(source.model()); }), name_)) {}

  void apply(const nb::kwargs& given) {
    Keywords keywords{given};
    edit::Changes changes;
    read_graph_changes(keywords, changes);
    read_interface_changes(keywords, changes);
    read_header_changes(keywords, changes);
    keywords.finish();
    value_of(without_gil([&] { return edit::apply(plan_, changes); }), name_);
  }

  nb::str attribute_kind(nb::handle node, nb::handle attribute) {
    const auto place = converted<std::string>(node);
    const auto name = converted<std::string>(attribute);
    return text_of(to_string(value_of(without_gil([&] { return edit::attribute_kind(plan_, place, name); }), name_)));
  }

  void extract(const nb::kwargs& given) {
    Keywords keywords{given};
    edit::Part part;
    keywords.read("from_", part.from);
    keywords.read("to", part.to);
    keywords.read("nodes", part.nodes);
    keywords.read("blocks", part.blocks);
    keywords.read_pairs("types", part.types);
    keywords.finish();
    value_of(without_gil([&] { return edit::extract(plan_, part); }), name_);
  }

  void merge(const Handle& second, const nb::kwargs& given) {
    Keywords keywords{given};
    edit::MergeOptions options;
    keywords.read_pairs("connect", options.connections);
    keywords.read("by_name", options.by_name);
    keywords.read("keep_outputs", options.keep_outputs);
    keywords.read("prefix", options.prefix);
    keywords.finish();
    value_of(without_gil([&] { return edit::merge(plan_, second.model(), options); }), name_);
  }

  nb::tuple simplify(const nb::kwargs& given) {
    Keywords keywords{given};
    edit::SimplifyOptions options;
    keywords.read("passes", options.passes);
    keywords.read("skip", options.skip);
    keywords.finish();
    return printed([&](Printed& forms) {
      const edit::Simplified result = value_of(edit::simplify(plan_, options), name_);
      exporter::write_simplified_json(forms.json, result);
      exporter::write_simplified_text(forms.text, result);
    });
  }

  /// Gives the data files that it wrote.
  [[nodiscard]] nb::list save(nb::handle path, const std::string& weights) const {
    const auto file = path_of(converted<std::string>(path));
    const edit::SaveOptions options = placement_named(weights);
    const edit::Saved saved = value_of(without_gil([&] { return edit::save(plan_, file, options); }), file);
    for (const std::string& note : plan_.notes()) warn(note, file);
    for (const std::string& note : saved.notes) warn(note, file);
    return list_of(saved.data_files, text_of);
  }

  [[nodiscard]] nb::bytes to_bytes() const {
    const wire::Bytes bytes = value_of(without_gil([&] { return edit::to_bytes(plan_); }), name_);
    for (const std::string& note : plan_.notes()) warn(note, name_);
    return nb::bytes(bytes.span().data(), bytes.size());
  }

 private:
  std::string name_;
  edit::Plan plan_;
};

}  // namespace

void bind_plans(nb::module_& module) {
  nb::class_<PlanRef>{module, "Plan"}
      .def(nb::init<const Handle&>())
      .def("apply", &PlanRef::apply)
      .def("attribute_kind", &PlanRef::attribute_kind)
      .def("extract", &PlanRef::extract)
      .def("merge", &PlanRef::merge)
      .def("simplify", &PlanRef::simplify)
      .def("save", &PlanRef::save)
      .def("to_bytes", &PlanRef::to_bytes);
}

}  // namespace onnxlens::python
