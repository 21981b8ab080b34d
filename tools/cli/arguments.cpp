// Everything that uses CLI11.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/words.hpp>
#include <utility>

#include "command.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "help/help.hpp"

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

std::string overview() {
  std::string text =
      "onnxlens: see what is in an ONNX model.\n\nUsage: onnxlens [COMMAND] MODEL [OPTIONS]\n       onnxlens "
      "--version\n\nCommands:\n";
  for (const CommandEntry* entry : all_commands())
    append(text, "  ", entry->name, std::string(12 - entry->name.size(), ' '), entry->summary, '\n');
  return text +
         "\n`onnxlens MODEL` means `onnxlens info MODEL`, and `-` is standard input or output.\n"
         "`onnxlens COMMAND --help` lists a command's options.\n\nExample: onnxlens draw model.onnx -o model.svg\n";
}

FlagHelp describe_option(const CLI::Option& option) {
  FlagHelp flag{.names = {},
                .value = option.get_option_text() == " " ? "" : option.get_option_text(),
                .choices = {},
                .text = option.get_description(),
                .section = option.get_group(),
                .repeats = option.get_items_expected_max() > 1};
  if (option.get_positional()) flag.names.push_back(option.get_name(true));
  for (const std::string& name : option.get_snames()) flag.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) flag.names.push_back("--" + name);
  // Words in capitals stand for a value; those in small letters are the values.
  if (flag.value == lower_case(flag.value)) {
    for (const std::string_view word : words_in(flag.value, "|")) flag.choices.emplace_back(word);
  }
  return flag;
}

const CommandEntry* command_named(std::string_view name) {
  const auto found = std::ranges::find(all_commands(), name, &CommandEntry::name);
  return found == all_commands().end() ? nullptr : *found;
}

/// Whether a first argument that is no command was meant to be one, rather than a model.
bool looks_like_command(const std::string& word) {
  return !word.starts_with('-') && word.find_first_of("./") == std::string::npos && !wire::is_name_taken(word);
}

std::string closest_command(std::string_view word) {
  std::vector<std::string> names{"help"};
  for (const CommandEntry* entry : all_commands()) names.emplace_back(entry->name);
  return std::string{lower_case(word) == "version" ? "--version" : closest_word(word, names)};
}

Exit refuse_command(std::string_view word) {
  const std::string closest = closest_command(word);
  return Console{}.fail(
      {ErrorKind::usage, concat("there is no command or file `", word, "`; ",
                                closest.empty() ? "see `onnxlens --help`" : concat("did you mean `", closest, "`?"))});
}

/// An unknown option comes before whatever else is wrong, since it may be the cause. `names` are valid ones that
/// `app` does not declare.
std::string explain(const CLI::ParseError& error, const CLI::App& app, std::vector<std::string> names) {
  const std::string see_help = concat("see `", app.get_name(), " --help`");
  for (const CLI::Option* option : app.get_options())
    names.insert(names.end(), option->get_lnames().begin(), option->get_lnames().end());
  for (const std::string& argument : app.remaining()) {
    const std::string typed = argument.substr(0, argument.find('='));
    const std::size_t dashes = typed.find_first_not_of('-');
    if (dashes == 0 || dashes == std::string::npos) continue;
    const std::string_view closest = closest_word(typed.substr(dashes), names);
    return concat("there is no option ", typed, "; ",
                  closest.empty() ? see_help : concat("did you mean --", closest, '?'));
  }
  return concat(error.what(), "; ", see_help);
}

/// `argv[0]` is the command's name if it was `named`.
Exit run_command(const CommandEntry& entry, bool named, int argc, const char* const* argv) {
  // Only the chosen command declares its flags, so that the others cost nothing at the start.
  const std::unique_ptr<Command> command = entry.make();
  CLI::App app{concat(entry.summary, '.'), concat("onnxlens ", entry.name)};
  Flags flags{app};
  command->declare(flags);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    app.footer(concat(app.get_footer(), app.get_footer().empty() ? "" : "\n", "Example: ", entry.example));
    return print(app.help());
  } catch (const CLI::ParseError& error) {
    if (!named && looks_like_command(argv[1])) return refuse_command(argv[1]);
    return Console{}.fail({ErrorKind::usage, named ? explain(error, app, {}) : explain(error, app, {"version"})});
  }
  return command->run();
}

}  // namespace

void Flags::appendix(const std::string& text) { app_.footer(text); }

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

std::vector<CommandHelp> describe_commands() {
  std::vector<CommandHelp> commands;
  for (const CommandEntry* entry : all_commands()) {
    const std::unique_ptr<Command> command = entry->make();
    CLI::App app;
    Flags flags{app};
    command->declare(flags);
    CommandHelp help{*entry, {}, {}, app.get_footer()};
    for (const CLI::Option* option : std::as_const(app).get_options())
      (option->get_positional() ? help.arguments : help.flags).push_back(describe_option(*option));
    commands.push_back(std::move(help));
  }
  return commands;
}

Exit dispatch(int argc, char** argv) {
  if (argc == 1) return Console{}.fail({ErrorKind::usage, "name a model, or see `onnxlens --help`"});
  const std::string first = argv[1];
  if (first == "--version") return print("onnxlens " ONNXLENS_VERSION "\n");
  if (first == "-h" || first == "--help" || first == "help") {
    const CommandEntry* const topic = argc > 2 ? command_named(argv[2]) : nullptr;
    if (argc > 2 && topic == nullptr && !closest_command(argv[2]).empty()) return refuse_command(argv[2]);
    return topic == nullptr ? print(overview()) : run_command(*topic, true, 2, std::array{"", "--help"}.data());
  }
  if (const CommandEntry* const entry = command_named(first)) return run_command(*entry, true, argc - 1, argv + 1);
  if (looks_like_command(first) && !closest_command(first).empty()) return refuse_command(first);
  if (argc > 2 && !first.starts_with('-') && command_named(argv[2]) != nullptr && looks_like_command(argv[2]))
    return Console{}.fail({ErrorKind::usage, concat("the command comes first: `onnxlens ", argv[2], ' ', first, '`')});
  return run_command(*all_commands().front(), false, argc, argv);
}

}  // namespace onnxlens::cli
