#include <onnxlens/edit/merge.hpp>
#include <onnxlens/edit/parse.hpp>

#include "../save_flags.hpp"

namespace onnxlens::cli {
namespace {

class Merge final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("A", "", first_, "The first model");
    flags.add("B", "", second_, "The second model");
    flags.add("--connect", "OUTPUT=INPUT", connections_, "Feed an input of B from an output, or any tensor, of A");
    flags.add("--by-name", options_.by_name, "Connect each input of B to the output or input of A with its name");
    flags.add("--keep-outputs", options_.keep_outputs, "Connected outputs stay outputs");
    flags.add("--prefix", "TEXT", options_.prefix, "For names of B that A has too (b_)");
    saving_.declare(flags);
  }

  Exit run() override {
    const Result<std::vector<edit::Assignment>> pairs =
        edit::parse_assignments(connections_, "--connect OUTPUT=INPUT", edit::Divide::at_last);
    if (!pairs) return Console{}.fail(pairs.error());
    for (const auto& [output, input] : *pairs) options_.connections.push_back({output, input});
    if (first_ == "-" && second_ == "-")
      return Console{}.fail({ErrorKind::usage, "only one model can come from standard input"});
    saving_.models().read_ahead();
    const Result<schema::Model> second = saving_.models().open(second_);
    if (!second) return Console{}.fail(second.error(), second_);
    return saving_.run(first_, [&](edit::Plan& plan) { return edit::merge(plan, *second, options_); });
  }

 private:
  std::string first_;
  std::string second_;
  std::vector<std::string> connections_;
  edit::MergeOptions options_;
  SaveFlags saving_;
};

}  // namespace

extern const CommandEntry merge_command{"merge", "Join two models, output to input or side by side",
                                        "onnxlens merge body.onnx head.onnx -o whole.onnx --connect features=x",
                                        make_command<Merge>};

}  // namespace onnxlens::cli
