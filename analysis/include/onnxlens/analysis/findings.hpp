#pragma once

#include <cstdint>
#include <onnxlens/schema/ids.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What `check` and `lint` find.
namespace onnxlens::analysis {

enum class Severity : std::uint8_t { note, warning, error };

std::string_view to_string(Severity severity);
std::optional<Severity> severity_named(std::string_view name);

/// One kind of finding. Its code is stable, and the docs list it.
struct FindingKind {
  std::string_view code;
  Severity severity;
  std::string_view advice;  ///< What to do about it.
};

/// Its text may quote a model, so escape it for display.
struct Finding {
  const FindingKind* kind;
  std::string message;
  /// The node that it is about, or the first ones of a group.
  std::vector<NodeId> nodes{};
  /// The same for tensors and other values.
  std::vector<std::string> tensors{};
  std::uint64_t count = 1;  ///< The size of the group.
  /// The command of onnxlens that fixes it and its flags, without the model and `-o`; or empty.
  std::vector<std::string> fix{};
};

/// How often one kind was found.
struct FindingTally {
  const FindingKind* kind;
  std::uint64_t found = 0;
  std::uint64_t listed = 0;
};

struct Findings {
  /// The gravest first. A kind is listed only so often, so that a hostile file cannot flood a report.
  std::vector<Finding> list;
  std::vector<FindingTally> tallies;

  /// Listed or not.
  [[nodiscard]] std::uint64_t count(Severity severity) const;
  /// Whether nothing is as grave as `level`.
  [[nodiscard]] bool ok(Severity level = Severity::error) const;
};

}  // namespace onnxlens::analysis
