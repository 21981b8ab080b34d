// Everything that uses CLI11.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <onnxlens/wire/concat.hpp>

#include "command.hpp"
#include "commands.hpp"
#include "console.hpp"

namespace onnxlens::cli {
namespace {

bool is_positional(const char* name) { return name[0] != '-'; }

template <class T>
CLI::Option* add_option(CLI::App& app, const std::string& section, const char* name, const std::string& value,
                        T& target, const char* help) {
  return app.add_option(name, target, help)
      ->required(is_positional(name))
      ->option_text(value.empty() ? " " : value)
      ->group(section);
}

Exit print(std::string_view text) {
  Console console;
  console.out().write(text);
  return console.finish(Exit::done);
}

std::string overview() {
  std::string text =
      "onnxlens: see what is in an ONNX model.\n\nUsage: onnxlens [COMMAND] MODEL [OPTIONS]\n\nCommands:\n";
  for (const CommandEntry* entry : all_commands())
    append(text, "  ", entry->name, std::string(10 - entry->name.size(), ' '), entry->summary, '\n');
  return text +
         "\n`onnxlens MODEL` means `onnxlens info MODEL`, and `-` is standard input or output.\n"
         "`onnxlens COMMAND --help` lists a command's options.\n\nExample: onnxlens draw model.onnx -o model.svg\n";
}

}  // namespace

void Flags::appendix(const std::string& text) { app_.footer(concat(text, '\n', app_.get_footer())); }

void Flags::add(const char* name, bool& target, const char* help) {
  app_.add_flag(name, target, help)->group(section_);
}

void Flags::add(const char* name, const char* value, std::string& target, const char* help) {
  add_option(app_, section_, name, value, target, help);
}

void Flags::add(const char* name, const char* value, std::vector<std::string>& target, const char* help) {
  add_option(app_, section_, name, value, target, help)->allow_extra_args(is_positional(name));
}

void Flags::add(const char* name, const char* value, std::uint32_t& target, const char* help, std::uint32_t most) {
  add_option(app_, section_, name, value, target, help)->check(CLI::Range(std::uint32_t{0}, most));
}

void Flags::add(const char* name, const char* value, double& target, const char* help) {
  add_option(app_, section_, name, value, target, help)->check(CLI::Range(0.000001, 1e9));
}

void Flags::add(const char* name, const char* value, std::optional<std::string>& target, const char* help) {
  app_.add_option_function<std::string>(
          name, [&target](const std::string& text) { target = text; }, help)
      ->option_text(value)
      ->group(section_);
}

void Flags::list(const char* name, const char* value, std::vector<std::string>& target, const char* help) {
  add_option(app_, section_, name, value, target, help)->allow_extra_args(false)->delimiter(',');
}

void Flags::several(const char* name, const char* value, std::vector<std::string>& target, const char* help) {
  add_option(app_, section_, name, value, target, help)->allow_extra_args();
}

void Flags::choice(const char* name, const std::vector<std::string>& choices, std::string& target, const char* help) {
  add_option(app_, section_, name, join(choices, "|"), target, help)
      ->transform(CLI::IsMember(choices, CLI::ignore_case));
}

Exit dispatch(int argc, char** argv) {
  const std::string_view first = argc > 1 ? argv[1] : "";
  if (argc == 1) return Console{}.fail({ErrorKind::usage, "name a model, or see `onnxlens --help`"});
  if (first == "-h" || first == "--help" || first == "help") return print(overview());
  if (first == "--version") return print("onnxlens " ONNXLENS_VERSION "\n");

  // Only the chosen command declares its flags, so that the others cost nothing at the start.
  const auto named = std::ranges::find(all_commands(), first, &CommandEntry::name);
  const int skipped = named == all_commands().end() ? 0 : 1;
  const CommandEntry& entry = skipped == 1 ? **named : *all_commands().front();
  const std::unique_ptr<Command> command = entry.make();
  CLI::App app{concat(entry.summary, '.'), concat("onnxlens ", entry.name)};
  app.footer(concat("Example: ", entry.example));
  Flags flags{app};
  command->declare(flags);
  try {
    app.parse(argc - skipped, argv + skipped);
  } catch (const CLI::CallForHelp&) {
    return print(app.help());
  } catch (const CLI::ParseError& error) {
    return Console{}.fail({ErrorKind::usage, concat(error.what(), "; see `onnxlens ", entry.name, " --help`")});
  }
  return command->run();
}

}  // namespace onnxlens::cli
