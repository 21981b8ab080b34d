#include <onnxlens/edit/parse.hpp>

#include "../save_flags.hpp"
#include "../shape_flags.hpp"

namespace onnxlens::cli {
namespace {

using edit::Assignment;
using edit::Divide;

Result<schema::npy::Array> read_array(const std::string& path) {
  const Result<wire::File> file = wire::File::open(path);
  const Result<wire::Bytes> bytes = !file ? file.error() : file->is_regular() ? file->map() : file->read_all();
  Result<schema::npy::Array> array = bytes ? schema::npy::read(*bytes) : bytes.error();
  return array ? std::move(array) : Error{array.error().kind, concat(path, ": ", array.error().message())};
}

class Edit final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", path_, "The model");
    flags.section("Metadata");
    flags.add("--meta", "KEY=VALUE", metadata_, "Set an entry");
    flags.add("--remove-meta", "KEY", changes_.remove_metadata, "Remove an entry");
    flags.add("--producer", "NAME", changes_.producer, "Set the producer; \"\" removes it");
    flags.add("--producer-version", "TEXT", changes_.producer_version, "Set the producer's version");
    flags.add("--model-version", "N", model_version_, "Set the model's version");
    flags.add("--doc", "TEXT", changes_.doc, "Set the doc string");
    flags.section("Names and nodes");
    flags.add("--rename", "OLD=NEW", renames_, "Rename a tensor");
    flags.add("--rename-node", "OLD=NEW", node_renames_, "Rename a node");
    flags.add("--unique-node-names", changes_.unique_node_names, "Give every node a name of its own");
    flags.add("--sort", changes_.sort_nodes, "Put each node after those that it reads");
    flags.add("--attribute", "NODE:NAME=VALUE", attributes_, "Set an attribute: conv1:strides=2,2");
    flags.add("--remove-attribute", "NODE:NAME", removed_attributes_, "Remove an attribute");
    flags.section("Inputs, outputs and shapes");
    flags.add("--add-output", "TENSOR", changes_.add_outputs, "Make a tensor an output too");
    flags.add("--drop-output", "TENSOR", changes_.drop_outputs, "Remove an output, and what only it needs");
    flags.add("--add-input", "TENSOR", changes_.add_inputs, "Feed a tensor or weight from outside");
    flags.add("--drop-input", "TENSOR", changes_.drop_inputs, "Remove an input that is unused or has a default");
    flags.add("--freeze-weights", changes_.freeze_weights, "Remove all inputs that have a default");
    flags.add("--type", "NAME=TYPE", types_, "Declare an input or output: x=float32[batch,3]");
    shapes_.declare(flags);
    flags.add("--dynamic", "INPUT:AXIS=NAME", dynamic_, "Make a dimension dynamic: input:0=batch");
    flags.add("--store-shapes", changes_.store_shapes, "Store every tensor's inferred type and shape");
    flags.section("Weights");
    flags.add("--weight", "NAME=FILE.npy", weights_, "Replace or add a weight");
    flags.add("--scale", "NAME=FACTOR", scales_, "Multiply a weight");
    flags.add("--strip", strip_, "Leave out weights and stack traces, for a model to share and draw");
    flags.add("--strip-weights", saving_.strip_weights, "Leave out only the weights");
    flags.add("--strip-traces", changes_.strip_traces, "Leave out only stack traces and nodes' doc strings");
    saving_.declare(flags);
  }

  Exit run() override {
    saving_.strip_weights |= strip_;
    changes_.strip_traces |= strip_;
    if (!saving_.strip_weights) saving_.models().read_ahead();
    for (const auto read : {&Edit::read_names, &Edit::read_attributes, &Edit::read_shapes, &Edit::read_weights}) {
      if (const Status understood = (this->*read)(); !understood) return Console{}.fail(understood.error());
    }
    return saving_.run(path_, [&](edit::Plan& plan) { return edit::apply(plan, changes_); });
  }

 private:
  template <class Use>
  static Status for_each_assignment(const std::vector<std::string>& texts, std::string_view form, Divide divide,
                                    Use use) {
    const Result<std::vector<Assignment>> assignments = edit::parse_assignments(texts, form, divide);
    if (!assignments) return assignments.error();
    for (const Assignment& assignment : *assignments) {
      if (Status used = use(assignment); !used) return used;
    }
    return done;
  }

  static Status read_into(std::vector<Assignment>& target, const std::vector<std::string>& texts, std::string_view form,
                          Divide divide) {
    return for_each_assignment(texts, form, divide, [&](const Assignment& assignment) -> Status {
      target.push_back(assignment);
      return done;
    });
  }

  Status read_names() {
    if (model_version_)
      changes_.model_version = model_version_->empty() ? 0 : edit::number_in<std::int64_t>(*model_version_);
    if (model_version_ && !changes_.model_version)
      return Error{ErrorKind::usage, "--model-version takes a whole number"};
    Status status = read_into(changes_.metadata, metadata_, "--meta KEY=VALUE", Divide::at_first);
    if (status) status = read_into(changes_.rename_tensors, renames_, "--rename OLD=NEW", Divide::at_last);
    if (status) status = read_into(changes_.rename_nodes, node_renames_, "--rename-node OLD=NEW", Divide::at_last);
    return status;
  }

  Status read_attributes() {
    const auto add = [&](std::string_view place, const std::optional<std::string>& value) -> Status {
      const Result<edit::AttributeChange> change = edit::parse_attribute_place(place);
      if (!change) return change.error();
      changes_.attributes.push_back({change->node, change->name, value});
      return done;
    };
    for (const std::string& place : removed_attributes_) {
      if (Status added = add(place, std::nullopt); !added) return added;
    }
    return for_each_assignment(attributes_, "--attribute NODE:NAME=VALUE", Divide::at_first,
                               [&](const Assignment& assignment) { return add(assignment.name, assignment.value); });
  }

  Status read_shapes() {
    for (const std::string& text : dynamic_) {
      const Result<edit::DynamicAxis> axis = edit::parse_dynamic_axis(text);
      if (!axis) return axis.error();
      changes_.dynamic_axes.push_back(*axis);
    }
    const Result<analysis::ShapeOptions> bindings = shapes_.options();
    if (!bindings) return bindings.error();
    changes_.dims = bindings->dims;
    changes_.shapes = bindings->shapes;
    return read_into(changes_.types, types_, "--type NAME=TYPE", Divide::at_last);
  }

  Status read_weights() {
    const Status read = for_each_assignment(weights_, "--weight NAME=FILE.npy", Divide::at_first,
                                            [&](const Assignment& weight) -> Status {
                                              Result<schema::npy::Array> array = read_array(weight.value);
                                              if (!array) return array.error();
                                              changes_.weights.push_back({weight.name, *std::move(array)});
                                              return done;
                                            });
    if (!read) return read.error();
    return for_each_assignment(scales_, "--scale NAME=FACTOR", Divide::at_last, [&](const Assignment& scale) -> Status {
      const std::optional<double> factor = edit::number_in<double>(scale.value);
      if (!factor) return Error{ErrorKind::usage, concat("--scale takes a number, not ", scale.value)};
      changes_.scales.push_back({scale.name, *factor});
      return done;
    });
  }

  std::string path_;
  edit::Changes changes_;
  std::optional<std::string> model_version_;
  std::vector<std::string> metadata_, renames_, node_renames_, attributes_, removed_attributes_, types_, dynamic_,
      weights_, scales_;
  bool strip_ = false;
  ShapeFlags shapes_;
  SaveFlags saving_;
};

}  // namespace

extern const CommandEntry edit_command{"edit", "Change metadata, names, inputs, outputs, shapes or weights",
                                       "onnxlens edit model.onnx -o new.onnx --meta author=me --add-output hidden",
                                       make_command<Edit>};

}  // namespace onnxlens::cli
