#pragma once

#include <cstdint>
#include <map>
#include <onnxlens/schema/index.hpp>
#include <onnxlens/wire/error.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Which operators a runtime or compiler supports.
namespace onnxlens::analysis {

enum class Support : std::uint8_t { no, partial, yes };

/// Both ends are included.
struct OpsetRange {
  std::int64_t first = 1;
  std::optional<std::int64_t> last{};
};

struct TargetEntry {
  Support support = Support::yes;
  std::vector<OpsetRange> opsets{};  ///< Empty for all.

  [[nodiscard]] bool covers(std::int64_t opset) const;
  /// "7-9, 13+"
  [[nodiscard]] std::string opset_text() const;
};

class Target {
 public:
  std::string name;         ///< "TensorRT"
  std::string source;       ///< The version and origin of the list, and how far it can be trusted.
  bool is_builtin = false;  ///< Such a list has ONNX operators, so it says nothing of another format.

  /// `op` is "Conv" or "com.microsoft.Gelu", in any letter case. It may be listed again for other opsets.
  void add(std::string_view op, TargetEntry entry);
  /// Empty if the list does not have the operator.
  [[nodiscard]] const std::vector<TargetEntry>& find(const schema::Operator& op) const;
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

 private:
  std::map<std::string, std::vector<TargetEntry>, std::less<>> entries_;
};

/// "tensorrt", "openvino", ...
std::vector<std::string_view> builtin_target_names();

/// Reads a table with a row for each operator: its name, then optionally yes, no or partial, then
/// optionally opsets such as "9-24" or "13+". A row that cannot be read is a `usage` error that names its line.
Result<Target> parse_target(std::string_view text, std::string name);

/// A built-in list, by its name in any letter case, or else the list in a file.
Result<Target> load_target(const std::string& name_or_path);

}  // namespace onnxlens::analysis
