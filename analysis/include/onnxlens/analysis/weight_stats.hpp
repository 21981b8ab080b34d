#pragma once

#include <cstdint>
#include <limits>
#include <onnxlens/analysis/scan_options.hpp>
#include <onnxlens/schema/model.hpp>
#include <optional>
#include <span>
#include <vector>

namespace onnxlens::analysis {

/// Of the finite elements, apart from the two counts of the others. A complex element is two
/// numbers, and the elements that a sparse tensor leaves out are zeros.
struct Statistics {
  std::uint64_t finite = 0;
  std::uint64_t zeros = 0;
  std::uint64_t nan = 0;
  std::uint64_t inf = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  long double mean = 0;
  long double squared_deviations = 0;  ///< The sum of (x - mean)², which stays exact under a large mean.

  /// `count` times the same number.
  static Statistics of(double number, std::uint64_t count);
  void merge(const Statistics& other);

  /// The population's.
  [[nodiscard]] double standard_deviation() const;
  [[nodiscard]] bool is_all_zero() const { return zeros > 0 && zeros == finite && nan == 0 && inf == 0; }
};

struct WeightStatistics {
  TensorId id;
  std::optional<Statistics> numbers{};     ///< Nothing for strings, and after an error.
  std::optional<Error> error{};            ///< Why its elements cannot be read.
  std::vector<std::uint64_t> histogram{};  ///< Bins of equal width from `min` to `max`.
  bool overflows_float16 = false;          ///< A floating-point element would become an infinity.
  /// These two are set only for weights of several parameters: small constants repeat everywhere.
  bool all_zero = false;
  TensorId duplicate_of = no<TensorId>;
};

struct StatisticsReport {
  std::vector<WeightStatistics> weights;  ///< In the order asked for.
  /// Over the weights that hold parameters; `nan` and `inf` count those of every weight.
  Statistics total;
  std::vector<std::uint64_t> histogram;
};

/// The most `bins` that the command and the Python module take.
inline constexpr std::uint32_t most_bins = 256;

/// Reads each weight once, or twice if `bins` asks for histograms, in constant memory.
StatisticsReport weight_statistics(const schema::Model& model, std::span<const TensorId> weights,
                                   std::uint32_t bins = 0, const ScanOptions& options = {});

/// The groups of dense numeric tensors that have the same type, shape and bytes, in the order of their
/// ids. Of a tensor that has no twin it reads only a few pages; one that cannot be read has none.
std::vector<std::vector<TensorId>> find_duplicates(const schema::Model& model, std::span<const TensorId> tensors);
/// The same, but it takes the bytes of each tensor that it compares from `budget`, and finds no more at 0.
std::vector<std::vector<TensorId>> find_duplicates(const schema::Model& model, std::span<const TensorId> tensors,
                                                   std::uint64_t& budget);

}  // namespace onnxlens::analysis
