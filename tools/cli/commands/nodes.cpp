#include <onnxlens/export/node_report.hpp>
#include <onnxlens/export/shape_report.hpp>

#include "../model_flags.hpp"
#include "../shape_flags.hpp"

namespace onnxlens::cli {
namespace {

class Nodes final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", path_, "The model");
    flags.add("--op", "OP", filter_.operators, "Only these operators: Conv,Gemm or 'Reduce*'");
    flags.add("--name", "PATTERN", filter_.names,
              "Only nodes with this name or part of a name, or '#7' for an index; * and ? are wild");
    flags.add("--tensor", "PATTERN", filter_.tensors, "Only the producer and the consumers of a tensor");
    shapes_.declare(flags);
    flags.add("--json", json_, "Print JSON");
    flags.add("--max-values", "N", max_values_, "In JSON, leave out the values of larger tensors (1024)");
    models_.declare(flags);
  }

  Exit run() override {
    if (max_values_ <= exporter::NodeReport::usual_max_values) models_.skip_payloads();
    return models_.with(
        path_, [&](const schema::Model& model, const std::string& path, Console& console) -> Result<Exit> {
          const Result<analysis::Shapes> shapes = shapes_.infer(model);
          if (!shapes && shapes.error().kind == ErrorKind::usage) return shapes.error();
          if (!shapes) console.note("no shapes are shown: " + shapes.error().message(), path);
          const exporter::NodeReport report{model, shapes ? analysis::ShapeScope{*shapes} : analysis::ShapeScope{},
                                            max_values_};
          const std::vector<NodeId> nodes = analysis::find_nodes(model, filter_);
          if (!json_) {
            report.write_text(console.out(), nodes);
            if (nodes.empty()) console.note(filter_.empty() ? "has no nodes" : "no node matches", path);
            if (shapes) {
              for (const std::string& line : exporter::ShapeReport{model, *shapes}.notes()) console.note(line, path);
            }
          } else {
            filter_.empty() ? report.write_json(console.out()) : report.write_json(console.out(), nodes);
          }
          return Exit::done;
        });
  }

 private:
  std::string path_;
  analysis::NodeFilter filter_;
  bool json_ = false;
  std::uint32_t max_values_ = exporter::NodeReport::usual_max_values;
  ShapeFlags shapes_;
  ModelFlags models_;
};

}  // namespace

extern const CommandEntry nodes_command{"nodes", "List nodes with their inputs, outputs and attributes",
                                        "onnxlens nodes model.onnx --op Conv", make_command<Nodes>};

}  // namespace onnxlens::cli
