#include <onnxlens/export/shape_report.hpp>

#include "../model_flags.hpp"
#include "../shape_flags.hpp"

namespace onnxlens::cli {
namespace {

class ShapesCommand final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", path_, "The model");
    shapes_.declare(flags);
    flags.add("--fresh", fresh_, "Ignore the shapes that the file stores for all but its inputs");
    flags.add("--name", "PATTERN", filter_.names, "Only tensors with this name, or part of a name; * and ? are wild");
    flags.add("--op", "OP", filter_.operators, "Only the results of these operators: Conv,Gemm or 'Reduce*'");
    flags.add("--dynamic", filter_.only_dynamic, "Only tensors whose shape is not fixed");
    flags.add("--unknown", filter_.only_unknown, "Only tensors whose type, rank or a size is unknown");
    flags.add("--json", json_, "Print JSON");
    models_.declare(flags);
  }

  Exit run() override {
    models_.skip_payloads();
    return models_.with(path_,
                        [&](const schema::Model& model, const std::string& path, Console& console) -> Result<Exit> {
                          const Result<analysis::Shapes> shapes = shapes_.infer(model, {.fresh = fresh_});
                          if (!shapes) return shapes.error();
                          const exporter::ShapeReport report{model, *shapes};
                          const std::vector<ValueId> tensors = report.tensors(filter_);
                          if (json_) {
                            report.write_json(console.out(), tensors);
                            return Exit::done;
                          }
                          report.write_text(console.out(), tensors);
                          if (tensors.empty()) console.note("no tensor matches", path);
                          for (const std::string& line : report.notes()) console.note(line, path);
                          return Exit::done;
                        });
  }

 private:
  std::string path_;
  exporter::TensorFilter filter_;
  bool fresh_ = false;
  bool json_ = false;
  ShapeFlags shapes_;
  ModelFlags models_;
};

}  // namespace

extern const CommandEntry shapes_command{"shapes", "Infer every tensor's type and shape",
                                         "onnxlens shapes model.onnx --dim batch=1", make_command<ShapesCommand>};

}  // namespace onnxlens::cli
