#include <onnxlens/export/finding_report.hpp>
#include <onnxlens/wire/concat.hpp>
#include <span>

#include "help.hpp"

namespace onnxlens::cli {
namespace {

using exporter::shell_word;

std::string command_names(const std::vector<CommandHelp>& commands) {
  return join(commands, " ", [](const CommandHelp& command) { return command.entry.name; });
}

/// A `case` with a branch for each command. The first is the one that runs when none is named.
template <class Body>
std::string command_branches(const std::vector<CommandHelp>& commands, Body body) {
  std::string text;
  for (const CommandHelp& command : std::span{commands}.subspan(1))
    append(text, "    ", command.entry.name, ")\n", body(command), "      ;;\n");
  return concat(text, "    *)\n", body(commands[0]), "      ;;\n  esac\n");
}

std::string bash_branch(const CommandHelp& command) {
  const auto spellings = [](const FlagHelp& flag) { return join(flag.names, " "); };
  std::string text = concat("      flags=", shell_word(join(command.flags, " ", spellings)), '\n');
  for (const FlagHelp& argument : command.arguments) {
    if (!argument.choices.empty())
      append(text, "      kind=words words=", shell_word(join(argument.choices, " ")), '\n');
  }
  text += "      case $previous in\n";
  for (const FlagHelp& flag : command.flags) {
    if (flag.value.empty() || flag.takes_file()) continue;
    append(text, "        ", join(flag.names, "|"), ") ",
           flag.takes_folder() ? "kind=folders" : "kind=words words=" + shell_word(join(flag.choices, " ")), " ;;\n");
  }
  return text + "      esac\n";
}

std::string escaped_for_zsh(std::string_view text) {
  std::string escaped;
  for (const char c : text) append(escaped, std::string_view{"[]:\\"}.find(c) == std::string_view::npos ? "" : "\\", c);
  return escaped;
}

std::string zsh_value(const FlagHelp& flag) {
  const std::string action = !flag.choices.empty()                       ? concat('(', join(flag.choices, " "), ')')
                             : flag.takes_folder()                       ? "_files -/"
                             : flag.takes_file() || flag.is_positional() ? "_files"
                                                                         : " ";
  return concat(':', escaped_for_zsh(flag.is_positional() ? flag.text : flag.value), ':', action);
}

std::string zsh_branch(const CommandHelp& command) {
  std::string text = "      _arguments";
  const auto add = [&](const std::string& spec) { append(text, " \\\n        ", shell_word(spec)); };
  for (const FlagHelp& flag : command.flags) {
    for (const std::string& name : flag.names) {
      const std::string_view joined = flag.value.empty() ? "" : name.starts_with("--") ? "=" : "+";
      add(concat(flag.repeats ? "*" : "", name, joined, '[', escaped_for_zsh(flag.text), ']',
                 flag.value.empty() ? "" : zsh_value(flag)));
    }
  }
  for (const FlagHelp& argument : command.arguments) add(concat(argument.repeats ? "*" : "", zsh_value(argument)));
  return text + '\n';
}

std::string fish_line(std::string_view command, const FlagHelp& flag) {
  std::string line = concat("complete -c onnxlens -n 'test (__onnxlens_command) = ", command, '\'');
  if (!flag.is_positional()) {
    for (const std::string& name : flag.names)
      append(line, name.starts_with("--") ? " -l " : " -s ", name.substr(name.find_first_not_of('-')));
    if (!flag.value.empty()) line += flag.takes_file() ? " -r -F" : " -x";
  }
  if (flag.takes_folder()) line += " -a '(__fish_complete_directories)'";
  if (!flag.choices.empty()) append(line, " -f -a ", shell_word(join(flag.choices, " ")));
  return concat(line, " -d ", shell_word(flag.text), '\n');
}

}  // namespace

std::string bash_completion() {
  const std::vector<CommandHelp> commands = describe_commands();
  return concat(R"sh(# Made by `onnxlens completion bash`.
_onnxlens() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} flags= words= kind=files
  # Bash cuts --flag=value into three words.
  if [[ $current == = ]]; then current=; elif [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD-2]}; fi
  case ${COMP_WORDS[1]} in
)sh",
                command_branches(commands, bash_branch), R"sh(  if ((COMP_CWORD == 1)); then
    flags+=' --version' words=')sh",
                command_names(commands), R"sh('
  fi
  if [[ $current == -* ]]; then kind=words words=$flags; fi
  mapfile -t COMPREPLY < <(
    compgen -W "$words" -- "$current"
    case $kind in
      files) compgen -f -- "$current" ;;
      folders) compgen -d -- "$current" ;;
    esac
  )
  [[ $kind == words ]] || compopt -o filenames 2>/dev/null
  return 0
}
complete -F _onnxlens onnxlens
)sh");
}

std::string zsh_completion() {
  const std::vector<CommandHelp> commands = describe_commands();
  std::string entries;
  for (const CommandHelp& command : commands)
    append(entries, "    ", shell_word(concat(command.entry.name, ':', command.entry.summary)), '\n');
  return concat(R"sh(#compdef onnxlens
# Made by `onnxlens completion zsh`.
_onnxlens() {
  local -a entries=(
)sh",
                entries, R"sh(  )
  if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
    _describe command entries
    _files
    return 0
  fi
  if ((${entries[(I)${(b)words[2]}:*]})); then
    shift words
    ((CURRENT--))
  fi
  case $words[1] in
)sh",
                command_branches(commands, zsh_branch), R"sh(}
if [[ $funcstack[1] == _onnxlens ]]; then _onnxlens "$@"; else compdef _onnxlens onnxlens; fi
)sh");
}

std::string fish_completion() {
  const std::vector<CommandHelp> commands = describe_commands();
  std::string text = concat(R"sh(# Made by `onnxlens completion fish`.
function __onnxlens_command
    set -l words (commandline -opc)
    contains -- "$words[2]" )sh",
                            command_names(commands), "; and echo $words[2]; or echo ", commands[0].entry.name, R"sh(
end
complete -c onnxlens -n __fish_is_first_arg -l version -d 'Print the version'
)sh");
  for (const CommandHelp& command : commands) {
    append(text, "complete -c onnxlens -n __fish_is_first_arg -a ", command.entry.name, " -d ",
           shell_word(command.entry.summary), '\n');
    for (const FlagHelp& argument : command.arguments) {
      if (!argument.choices.empty()) text += fish_line(command.entry.name, argument);
    }
    for (const FlagHelp& flag : command.flags) text += fish_line(command.entry.name, flag);
  }
  return text;
}

}  // namespace onnxlens::cli
