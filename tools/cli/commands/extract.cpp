#include <onnxlens/edit/extract.hpp>
#include <onnxlens/edit/parse.hpp>

#include "../save_flags.hpp"

namespace onnxlens::cli {
namespace {

class Extract final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", path_, "The model");
    flags.several("--from", "TENSOR...", part_.from, "The new inputs; by default the model's own");
    flags.several("--to", "TENSOR...", part_.to, "The new outputs; by default the model's own");
    flags.several("--node", "NODE...", part_.nodes, "Or these nodes, by name, pattern or index");
    flags.add("--block", "BLOCK", part_.blocks, "Or this block of the diagram");
    flags.add("--type", "NAME=TYPE", types_, "Declare an end whose type is unknown: x=float32[batch,3]");
    saving_.declare(flags);
  }

  Exit run() override {
    const Result<std::vector<edit::Assignment>> types =
        edit::parse_assignments(types_, "--type NAME=TYPE", edit::Divide::at_last);
    if (!types) return Console{}.fail(types.error());
    part_.types = *types;
    return saving_.run(path_, [&](edit::Plan& plan) { return extract(plan, part_); });
  }

 private:
  std::string path_;
  edit::Part part_;
  std::vector<std::string> types_;
  SaveFlags saving_;
};

}  // namespace

extern const CommandEntry extract_command{"extract", "Cut out a part of a model",
                                          "onnxlens extract model.onnx -o part.onnx --from features --to logits",
                                          make_command<Extract>};

}  // namespace onnxlens::cli
