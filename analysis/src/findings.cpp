#include <algorithm>
#include <onnxlens/analysis/findings.hpp>

namespace onnxlens::analysis {

std::string_view to_string(Severity severity) {
  switch (severity) {
    case Severity::note: return "note";
    case Severity::warning: return "warning";
    case Severity::error: break;
  }
  return "error";
}

std::optional<Severity> severity_named(std::string_view name) {
  for (const Severity severity : {Severity::note, Severity::warning, Severity::error}) {
    if (to_string(severity) == name) return severity;
  }
  return std::nullopt;
}

std::uint64_t Findings::count(Severity severity) const {
  std::uint64_t total = 0;
  for (const FindingTally& tally : tallies) total += tally.kind->severity == severity ? tally.found : 0;
  return total;
}

bool Findings::ok(Severity level) const {
  return std::ranges::none_of(tallies, [&](const FindingTally& tally) { return tally.kind->severity >= level; });
}

}  // namespace onnxlens::analysis
