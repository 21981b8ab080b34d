#include <onnxlens/export/text.hpp>

#include "../model_flags.hpp"

namespace onnxlens::cli {
namespace {

class Info final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", paths_, "The models");
    models_.declare(flags);
  }

  Exit run() override {
    return models_.for_each(paths_, false, [](const schema::Model& model, const std::string& path, Console& console) {
      console.out().write(exporter::printable(path), ": ", exporter::counted(model.nodes().size(), "node"), '\n');
      return Exit::done;
    });
  }

 private:
  std::vector<std::string> paths_;
  ModelFlags models_;
};

}  // namespace

extern const CommandEntry info_command{"info", "Summarise a model", "onnxlens info model.onnx", make_command<Info>};

}  // namespace onnxlens::cli
