#include "../help/help.hpp"

#include "../console.hpp"

namespace onnxlens::cli {
namespace {

class Completion final : public Command {
 public:
  void declare(Flags& flags) override { flags.choice("SHELL", {"bash", "zsh", "fish"}, shell_, "The shell"); }

  Exit run() override {
    return print(shell_ == "bash" ? bash_completion() : shell_ == "zsh" ? zsh_completion() : fish_completion());
  }

 private:
  std::string shell_;
};

class Manual final : public Command {
 public:
  void declare(Flags& /*flags*/) override {}
  Exit run() override { return print(manual_page()); }
};

}  // namespace

extern const CommandEntry completion_command{"completion", "Print the script that completes commands in a shell",
                                             "source <(onnxlens completion bash)", make_command<Completion>};
extern const CommandEntry manual_command{"manual", "Print the manual page, for man", "onnxlens manual | man -l -",
                                         make_command<Manual>};

}  // namespace onnxlens::cli
