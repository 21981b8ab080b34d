#pragma once

#include <onnxlens/analysis/findings.hpp>
#include <onnxlens/export/output.hpp>
#include <onnxlens/schema/model.hpp>
#include <string>
#include <string_view>

namespace onnxlens::exporter {

/// What `check` and `lint` print.
struct FindingReport {
  std::string_view file;
  const schema::Model& model;
  const analysis::Findings& findings;
  /// The least grave finding that makes `ok` false.
  analysis::Severity fail_on = analysis::Severity::error;
  /// Whether the last line of the text says "valid" or "invalid".
  bool gives_verdict = false;

  void write_text(Output& output) const;
  void write_json(Output& output) const;
};

/// Any bytes as one word for a POSIX shell, safe to print. Only text that a terminal cannot show
/// needs the `$'…'` of POSIX.1-2024, which bash and zsh have.
std::string shell_word(std::string_view bytes);

/// The command line that fixes a finding, which writes a new file beside `file`; empty if there is none.
std::string fix_command(const analysis::Finding& finding, std::string_view file);

}  // namespace onnxlens::exporter
