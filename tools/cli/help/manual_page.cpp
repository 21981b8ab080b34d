#include <algorithm>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/words.hpp>

#include "help.hpp"

namespace onnxlens::cli {
namespace {

constexpr std::string_view manual_head = R"roff(.SH NAME
onnxlens \- see what is in an ONNX model
.SH SYNOPSIS
.B onnxlens
.RI [ COMMAND ] " MODEL " [ OPTIONS ]
.br
.BR "onnxlens \-\-help" " | " \-\-version
.SH DESCRIPTION
.B onnxlens
summarises, draws, checks, compares and edits ONNX models
without loading their weights.
It reads OpenVINO IR too.
Without a command it runs
.BR info .
In place of a file,
.B \-
is standard input or output.
Results go to standard output, and messages to standard error.
.SH COMMANDS
)roff";

constexpr std::string_view manual_tail = R"roff(.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
The answer is no: invalid, different, stale, or unsupported on the target.
.TP
.B 2
Wrong usage.
.TP
.B 3
A file cannot be read or written, or passes a limit.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Unless it is empty, there is no colour.
.TP
.B CLICOLOR_FORCE
Unless it is empty or 0, there is colour also where the output is no terminal.
.TP
.B BROWSER
The program that
.B view
starts, in place of xdg\-open.
.TP
.B TMPDIR
The folder for large models from a pipe, and for the page of
.BR view ,
which goes to ~/onnxlens\-pages instead if there is a ~/snap.
.SH SEE ALSO
The whole manual is in
.I share/doc/onnxlens
under the prefix of the installation.
)roff";

/// One line of text. The mark at its start keeps a dot from being read as a request.
std::string roff_text(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : c == '`' ? "\\(ga" : std::string{c};
  }
  return escaped;
}

std::string roff_flag(const FlagHelp& flag) {
  const auto bold = [](const std::string& name) { return concat("\\fB", roff_text(name), "\\fR"); };
  return concat(".TP\n", join(flag.names, ", ", bold),
                flag.value.empty() ? "" : concat(" \\fI", roff_text(flag.value), "\\fR"), '\n', roff_text(flag.text),
                '\n');
}

std::vector<FlagHelp> flags_in(const CommandHelp& command, const std::string& section) {
  std::vector<FlagHelp> flags = command.flags;
  std::erase_if(flags, [&](const FlagHelp& flag) { return flag.section != section || flag.names.back() == "--help"; });
  return flags;
}

/// A section that an earlier command has too is written out once.
std::string roff_section(const std::vector<CommandHelp>& all, const CommandHelp& command, const std::string& section) {
  const std::vector<FlagHelp> flags = flags_in(command, section);
  if (flags.empty()) return {};
  const auto first =
      std::ranges::find_if(all, [&](const CommandHelp& each) { return flags_in(each, section) == flags; });
  if (&*first != &command) return concat(".PP\n", section, ": as for \\fB", first->entry.name, "\\fR.\n");
  return concat(".PP\n", section, ":\n", join(flags, "", roff_flag));
}

std::string roff_command(const std::vector<CommandHelp>& all, const CommandHelp& command) {
  std::string text = concat(".SS onnxlens ", command.entry.name);
  for (const FlagHelp& argument : command.arguments)
    append(text, ' ', argument.choices.empty() ? argument.names[0] : argument.value, argument.repeats ? "..." : "");
  append(text, '\n', roff_text(command.entry.summary), ".\n.IP\n.EX\n", roff_text(command.entry.example), "\n.EE\n");
  std::vector<std::string> sections;
  for (const FlagHelp& flag : command.flags) {
    if (std::ranges::find(sections, flag.section) == sections.end()) sections.push_back(flag.section);
  }
  for (const std::string& section : sections) text += roff_section(all, command, section);
  if (!command.appendix.empty())
    append(text, ".PP\n.nf\n", join(words_in(command.appendix, "\n"), "\n", roff_text), "\n.fi\n");
  return text;
}

}  // namespace

std::string manual_page() {
  const std::vector<CommandHelp> all = describe_commands();
  return concat(".TH ONNXLENS 1 \"\" \"onnxlens " ONNXLENS_VERSION "\" \"User Commands\"\n", manual_head,
                join(all, "", [&](const CommandHelp& command) { return roff_command(all, command); }), manual_tail);
}

}  // namespace onnxlens::cli
