#include <onnxlens/export/weight_report.hpp>

#include "../model_flags.hpp"

namespace onnxlens::cli {
namespace {

class Weights final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", path_, "The model");
    flags.add("--json", json_, "Print JSON");
    models_.declare(flags);
  }

  Exit run() override {
    return models_.with(path_, [&](const schema::Model& model, const std::string&, Console& console) {
      const auto write = json_ ? exporter::write_weight_list_json : exporter::write_weight_list_text;
      write(console.out(), model, schema::weight_ids(model));
      return Exit::done;
    });
  }

 private:
  std::string path_;
  bool json_ = false;
  ModelFlags models_;
};

}  // namespace

extern const CommandEntry weights_command{"weights", "List the weights", "onnxlens weights model.onnx",
                                          make_command<Weights>};

}  // namespace onnxlens::cli
