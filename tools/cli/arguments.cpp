// Everything that uses CLI11.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/parse.hpp>
#include <onnxlens/wire/words.hpp>
#include <span>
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

/// For a flag whose value `read` takes. It says whether it could, and `wanted` says what it takes.
template <class Read>
void add_checked(CLI::App& app, const std::string& section, const char* name, const std::string& value,
                 const char* help, std::string wanted, Read read) {
  const auto take = [name, wanted = std::move(wanted), read](const std::string& text) {
    if (!read(text)) throw CLI::ValidationError{concat(name, " takes ", wanted, ", not `", text, '`')};
  };
  CLI::Option* const option = app.add_option_function<std::string>(name, take, help);
  option->required(is_positional(name))->option_text(value)->group(section);
}

/// "a, b or c"
std::string listed(const std::vector<std::string>& words, std::string_view last_link) {
  if (words.size() < 2) return join(words, "");
  return concat(join(std::span{words}.first(words.size() - 1), ", "), ' ', last_link, ' ', words.back());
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

std::vector<std::string> commands_with_option(const std::string& name) {
  std::vector<std::string> commands;
  for (const CommandHelp& command : describe_commands()) {
    const auto has_name = [&](const FlagHelp& flag) { return std::ranges::count(flag.names, name) != 0; };
    if (std::ranges::any_of(command.flags, has_name)) commands.emplace_back(command.entry.name);
  }
  return commands;
}

std::string see_help(const CLI::App& app) { return concat("see `", app.get_name(), " --help`"); }

/// `names` are valid ones that `app` does not declare.
std::string explain_unknown_option(const CLI::App& app, const std::string& typed, std::vector<std::string> names) {
  if (const std::vector<std::string> others = commands_with_option(typed); !others.empty())
    return concat(typed, " is an option of ", listed(others, "and"), "; ", see_help(app));
  for (const CLI::Option* option : app.get_options())
    names.insert(names.end(), option->get_lnames().begin(), option->get_lnames().end());
  const std::string_view closest = closest_word(typed.substr(typed.find_first_not_of('-')), names);
  return concat("there is no option ", typed, "; ",
                closest.empty() ? see_help(app) : concat("did you mean --", closest, '?'));
}

/// Other than an unknown option.
std::string cause_of(const CLI::ParseError& error, const CLI::App& app) {
  const bool lacks_argument = dynamic_cast<const CLI::RequiredError*>(&error) != nullptr;
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_positional()) continue;
    if (option->get_items_expected_max() == 1 && option->count() > 1)
      return concat(option->get_name(), " is given more than once");
    if (lacks_argument && option->get_allow_extra_args() && option->count() > 1)
      return concat(option->get_name(), " takes all the names that follow it, so put the model first");
  }
  std::vector<std::string> extra = app.remaining();
  std::erase(extra, "--");
  if (extra.empty()) return error.what();
  const CLI::Option* const output = app.get_option_no_throw("-o");
  return concat('`', extra[0], "` is one argument too many",
                output != nullptr && output->count() == 0 ? ", and a file to write follows -o" : "");
}

/// An unknown option comes before whatever else is wrong, since it may be the cause.
std::string explain(const CLI::ParseError& error, const CLI::App& app, std::vector<std::string> more_names) {
  for (const std::string& argument : app.remaining()) {
    const std::string typed = argument.substr(0, argument.find('='));
    if (typed.starts_with('-') && typed.find_first_not_of('-') != std::string::npos)
      return explain_unknown_option(app, typed, std::move(more_names));
  }
  return concat(cause_of(error, app), "; ", see_help(app));
}

/// Finds what CLI11 would take for a value, so that `-o --json`, `-o=a.svg` and `-output a.svg` would write to files
/// called `--json`, `=a.svg` and `utput`. Empty if there is nothing.
std::string find_mistaken_value(const CLI::App& app, std::span<const char* const> words) {
  const auto option_named = [&](const std::string& word) {
    return word.starts_with('-') ? app.get_option_no_throw(word) : nullptr;
  };
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string word = words[at];
    if (word == "--") break;
    if (word.starts_with("-o=")) return concat("did you mean `-o ", word.substr(3), "`?");
    if (word.starts_with('-') && option_named('-' + word.substr(0, word.find('='))) != nullptr)
      return concat("there is no option ", word, "; did you mean -", word, '?');
    const CLI::Option* const option = option_named(word);
    if (option == nullptr || option->get_items_expected_max() == 0) continue;
    if (++at == words.size() || option_named(words[at]) != nullptr)
      return concat(word, " needs a value: ", option->get_option_text(), "; ", see_help(app));
  }
  return {};
}

/// `argv[0]` is the command's name if it was `named`.
Exit run_command(const CommandEntry& entry, bool named, int argc, const char* const* argv) {
  // Only the chosen command declares its flags, so that the others cost nothing at the start.
  const std::unique_ptr<Command> command = entry.make();
  CLI::App app{concat(entry.summary, '.'), concat("onnxlens ", entry.name)};
  Flags flags{app};
  command->declare(flags);
  if (const std::string slip = find_mistaken_value(app, {argv + 1, argv + argc}); !slip.empty())
    return Console{}.fail({ErrorKind::usage, slip});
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
  const auto read = [&target, most](const std::string& text) {
    std::string digits = text;
    std::erase(digits, ',');  // The help writes 200,000.
    const std::optional<std::uint32_t> number = wire::parse_number<std::uint32_t>(digits);
    target = number.value_or(0);
    return number && *number <= most && (text == digits || text == with_commas(*number));
  };
  add_checked(app_, section_, name, value, help, "a whole number from 0 to " + with_commas(most), read);
}

void Flags::add(const char* name, const char* value, double& target, const char* help) {
  const auto read = [&target](const std::string& text) {
    target = wire::parse_number<double>(text).value_or(0);
    return target > 0 && target <= 1e9;
  };
  add_checked(app_, section_, name, value, help, "a number above 0", read);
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
  const auto read = [&target, choices](const std::string& text) {
    target = lower_case(text);
    return std::ranges::find(choices, target) != choices.end();
  };
  add_checked(app_, section_, name, join(choices, "|"), help, listed(choices, "or"), read);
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
  for (int at = 2; at < argc; ++at) {
    const bool names_folder = std::string_view{argv[at - 1]} == "--data-dir";
    if (!names_folder && command_named(argv[at]) != nullptr && looks_like_command(argv[at]))
      return Console{}.fail(
          {ErrorKind::usage, concat("the command comes first: `onnxlens ", argv[at], ' ', first, '`')});
  }
  if (looks_like_command(first) && argc > 2) return refuse_command(first);
  return run_command(*all_commands().front(), false, argc, argv);
}

}  // namespace onnxlens::cli
