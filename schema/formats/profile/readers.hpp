#pragma once

#include <onnxlens/schema/profile.hpp>
#include <onnxlens/wire/hash.hpp>
#include <optional>
#include <unordered_map>

namespace onnxlens::schema::profiles {

Result<Profile> read_counters_csv(std::string_view text);
Result<Profile> read_json(std::string_view text);
Result<Profile> read_execution_graph(std::string_view text);

/// Says which kinds there are.
Error not_a_profile(std::string_view what_it_is);

/// Nothing unless it is a number that a time can be.
std::optional<double> parse_time(std::string_view text);

/// Adds up the rows of one name over all runs.
class RowSums {
 public:
  /// Returns the row's position.
  std::size_t add(std::string_view name, std::string_view op, std::string_view kernel, double ms);
  void subtract(std::size_t row, double ms) { rows_[row].ms -= ms; }
  [[nodiscard]] bool empty() const { return rows_.empty(); }
  /// Divides by the number of runs.
  Profile finish(ProfileKind kind, std::uint64_t runs) &&;

 private:
  std::vector<ProfileRow> rows_;
  std::unordered_map<std::string, std::size_t, wire::TextHash> positions_;
};

/// Works out what a row speaks of from its name and operator, by the habits of its runtime.
void explain_name(ProfileKind kind, ProfileRow& row);

}  // namespace onnxlens::schema::profiles
