#include <algorithm>
#include <onnxlens/export/finding_report.hpp>
#include <onnxlens/export/json.hpp>
#include <onnxlens/export/text.hpp>
#include <vector>

namespace onnxlens::exporter {
namespace {

using analysis::Finding;
using analysis::Severity;

bool is_plain_in_shell(char c) {
  const bool alphanumeric = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
  return alphanumeric || std::string_view{"_-./,:+@"}.find(c) != std::string_view::npos;
}

/// "2 errors, 1 note"
std::string severity_counts(const analysis::Findings& findings) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    if (const std::uint64_t count = findings.count(severity)) parts.push_back(counted(count, to_string(severity)));
  }
  return join(parts, ", ");
}

/// One kind: its findings, then once what to do about them.
void write_kind(const FindingReport& report, const analysis::FindingTally& tally, Output& output) {
  const Severity severity = tally.kind->severity;
  const Style style = severity == Severity::error     ? Style::bad
                      : severity == Severity::warning ? Style::warning
                                                      : Style::note;
  output.write(output.styled(style, to_string(severity)), ' ', output.styled(Style::strong, tally.kind->code), '\n');
  std::vector<std::string> fixes;
  for (const Finding& finding : report.findings.list) {
    if (finding.kind != tally.kind) continue;
    output.write("  ", shortened(finding.message, 1000), '\n');
    std::string fix = fix_command(finding, report.file);
    if (!fix.empty() && std::ranges::find(fixes, fix) == fixes.end()) fixes.push_back(std::move(fix));
  }
  if (tally.found > tally.listed) output.write("  … and ", with_commas(tally.found - tally.listed), " more\n");
  if (!tally.kind->advice.empty()) output.write("  → ", tally.kind->advice, '\n');
  for (const std::string& fix : fixes) output.write("  $ ", fix, '\n');
  output.write('\n');
}

void write_finding(const FindingReport& report, const Finding& finding, JsonWriter& json) {
  json.field("severity", to_string(finding.kind->severity));
  json.field("code", finding.kind->code);
  json.field("message", finding.message);
  finding.nodes.empty() ? json.key("node").null() : json.key("node").node(report.model, finding.nodes.front());
  if (!finding.tensors.empty()) json.field("tensor", finding.tensors.front());
  json.field("count", finding.count);
  json.key("nodes").array([&] {
    for (const NodeId node : finding.nodes) json.node(report.model, node);
  });
  json.key("tensors").values(finding.tensors);
  json.field("advice", finding.kind->advice);
  if (!finding.fix.empty()) json.field("fix", fix_command(finding, report.file));
}

}  // namespace

std::string shell_word(std::string_view bytes) {
  if (!bytes.empty() && std::ranges::all_of(bytes, is_plain_in_shell)) return std::string{bytes};
  const bool can_be_shown = printable(bytes) == bytes;
  std::string word = can_be_shown ? "'" : "$'";
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (can_be_shown && c == '\'') {
      word += "'\\''";
    } else if (can_be_shown || is_plain_in_shell(c)) {
      word += c;
    } else {
      append(word, '\\', byte >> 6U, byte >> 3U & 7U, byte & 7U);
    }
  }
  return word + '\'';
}

std::string fix_command(const Finding& finding, std::string_view file) {
  if (finding.fix.empty()) return {};
  // A pipe has no name to repeat, and a name that starts with a dash would be read as a flag.
  const std::string input = file == "-" ? "model.onnx" : concat(file.starts_with('-') ? "./" : "", file);
  constexpr std::string_view extension = ".onnx";
  const std::string stem = input.substr(0, input.size() - (input.ends_with(extension) ? extension.size() : 0));
  std::vector<std::string> words{"onnxlens", finding.fix.front(), input};
  words.insert(words.end(), finding.fix.begin() + 1, finding.fix.end());
  words.insert(words.end(), {"-o", concat(stem, ".fixed", extension)});
  return join(words, " ", shell_word);
}

void FindingReport::write_text(Output& output) const {
  for (const analysis::FindingTally& tally : findings.tallies) write_kind(*this, tally, output);
  const std::string counts = severity_counts(findings);
  output.write(printable(file), ": ");
  if (gives_verdict) {
    output.write(findings.ok(fail_on) ? output.styled(Style::good, "valid") : output.styled(Style::bad, "invalid"),
                 counts.empty() ? "" : concat(" (", counts, ')'), '\n');
  } else {
    output.write(counts.empty() ? "no findings" : counts, '\n');
  }
}

void FindingReport::write_json(Output& output) const {
  JsonWriter json{output};
  json.object([&] {
    json.field("file", file);
    json.field("ok", findings.ok(fail_on));
    json.key("findings").array([&] {
      for (const Finding& finding : findings.list) json.object([&] { write_finding(*this, finding, json); });
    });
    json.key("counts").object([&] {
      for (const analysis::FindingTally& tally : findings.tallies) json.field(tally.kind->code, tally.found);
    });
  });
}

}  // namespace onnxlens::exporter
