#include <algorithm>
#include <array>
#include <cmath>
#include <onnxlens/analysis/weight_stats.hpp>
#include <onnxlens/schema/elements.hpp>
#include <onnxlens/schema/weights.hpp>
#include <onnxlens/wire/checked.hpp>

#include "kernels.hpp"
#include "scan.hpp"

namespace onnxlens::analysis {
namespace weights {
namespace {

using Histogram = std::vector<std::uint64_t>;

/// Calls `use(number, count)` for the numbers of a type of at most eight bits, by counting bytes.
template <class Use>
void count_narrow_numbers(schema::ElementType type, wire::ByteSpan bytes, std::uint64_t count, Use use) {
  const std::size_t per_byte = 8 / schema::traits(type).bits;
  // Elements of 3 or 6 bits are spread over several bytes.
  const std::size_t whole = 8 % schema::traits(type).bits == 0 ? count / per_byte : 0;
  // With one table, a run of equal bytes would wait for each increment.
  std::array<std::array<std::uint32_t, 256>, 4> tables{};
  std::size_t at = 0;
  for (; at + tables.size() <= whole; at += tables.size()) {
    for (std::size_t lane = 0; lane < tables.size(); ++lane)
      ++tables[lane][std::to_integer<std::size_t>(bytes[at + lane])];
  }
  for (std::size_t value = 0; value < 256; ++value) {
    const std::uint32_t times = tables[0][value] + tables[1][value] + tables[2][value] + tables[3][value];
    const auto byte = static_cast<std::byte>(value);
    for (std::size_t part = 0; part < per_byte && times != 0; ++part)
      use(schema::number_at(type, {&byte, 1}, part), times);
  }
  for (at *= per_byte; at < count; ++at) use(schema::number_at(type, bytes, at), 1);
}

Statistics from_sums(const BlockSums& sums, std::uint64_t count) {
  const long double offset = static_cast<long double>(sums.sum) / count;
  return {.finite = count,
          .zeros = sums.zeros,
          .min = sums.min,
          .max = sums.max,
          .mean = sums.shift + offset,
          .squared_deviations = std::max(0.0L, sums.squares - offset * sums.sum)};
}

Statistics measure_block(const Payload& payload, Stretch block) {
  const std::optional<BlockSums> direct = sum_block(payload.type, payload.part(block).data(), block.count);
  if (direct && std::isfinite(direct->squares)) return from_sums(*direct, block.count);

  std::array<double, block_size> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::span numbers{buffer.data(), block.count};
  decode(payload, block.first, numbers);
  Statistics statistics;
  std::size_t finite = 0;
  for (const double number : numbers) {
    numbers[finite] = number;
    finite += std::isfinite(number) ? 1 : 0;
    statistics.nan += std::isnan(number) ? 1 : 0;
  }
  statistics.inf = block.count - finite - statistics.nan;
  if (finite == 0) return statistics;
  numbers = numbers.first(finite);
  if (const BlockSums sums = sum_block(numbers); std::isfinite(sums.squares)) {
    statistics.merge(from_sums(sums, finite));
  } else {
    for (const double huge : numbers) statistics.merge(Statistics::of(huge, 1));
  }
  return statistics;
}

struct MomentsJob {
  Payload payload;
  Statistics* result;

  [[nodiscard]] const Payload& lead() const { return payload; }
  [[nodiscard]] std::uint64_t bytes_in_memory() const { return payload.bytes_in_memory(); }
  void collect(const Statistics& part) const { result->merge(part); }

  Statistics measure(Stretch stretch, PageWindows& windows) const {
    const wire::ByteSpan bytes = payload.read(stretch, windows[0]);
    const unsigned bits = schema::traits(payload.type).bits;
    Statistics statistics;
    if (bits < 8 || (bits == 8 && !schema::is_integer(payload.type))) {
      count_narrow_numbers(payload.type, bytes, stretch.count, [&](double number, std::uint64_t times) {
        statistics.merge(Statistics::of(number, times));
      });
    } else {
      for_each_part(stretch, bits == 8 ? byte_block_size : block_size,
                    [&](Stretch block) { statistics.merge(measure_block(payload, block)); });
    }
    return statistics;
  }
};

/// Bins of equal width over a range; the last one includes the maximum.
class Bins {
 public:
  Bins(const Statistics& range, std::size_t count)
      : min_(range.min / 2), width_(range.max / 2 - min_), count_(static_cast<double>(count)) {}

  /// Works on halves, since the width of a range of doubles can overflow.
  [[nodiscard]] std::size_t of(double number) const {
    if (!(width_ > 0)) return 0;
    return static_cast<std::size_t>(std::clamp((number / 2 - min_) / width_ * count_, 0.0, count_ - 1));
  }

 private:
  double min_;
  double width_;
  double count_;
};

/// Counts each number in its weight's histogram and in that of the total, which follows it in a partial.
struct HistogramJob {
  Payload payload;
  std::array<Bins, 2> bins;
  Histogram* own;
  Histogram* total;  // Null if the weight is no part of it.

  [[nodiscard]] const Payload& lead() const { return payload; }
  [[nodiscard]] std::uint64_t bytes_in_memory() const { return payload.bytes_in_memory(); }

  void count(double number, std::uint64_t times, Histogram& partial) const {
    if (!std::isfinite(number)) return;
    partial[bins[0].of(number)] += times;
    partial[own->size() + bins[1].of(number)] += times;
  }

  void collect(const Histogram& partial) const {
    for (std::size_t bin = 0; bin < own->size(); ++bin) {
      (*own)[bin] += partial[bin];
      if (total != nullptr) (*total)[bin] = wire::saturating_add((*total)[bin], partial[own->size() + bin]);
    }
  }

  Histogram measure(Stretch stretch, PageWindows& windows) const {
    const wire::ByteSpan bytes = payload.read(stretch, windows[0]);
    Histogram partial(2 * own->size());
    if (schema::traits(payload.type).bits <= 8) {
      count_narrow_numbers(payload.type, bytes, stretch.count,
                           [&](double number, std::uint64_t times) { count(number, times, partial); });
      return partial;
    }
    std::array<double, block_size> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for_each_part(stretch, block_size, [&](Stretch block) {
      const std::span numbers{buffer.data(), block.count};
      decode(payload, block.first, numbers);
      for (const double number : numbers) count(number, 1, partial);
    });
    return partial;
  }
};

/// The stored numbers of a weight, and how many zeros a sparse one leaves out.
struct StoredNumbers {
  Payload payload;
  std::uint64_t omitted = 0;
};

Result<StoredNumbers> open_numbers(Payloads& payloads, const schema::Weight& weight) {
  const bool sparse = weight.tensor.storage == schema::Storage::sparse;
  Result<Payload> payload = payloads.open(sparse ? weight.tensor.values : weight.id);
  if (!payload) return payload.error();
  const std::optional<std::uint64_t> elements = weight.tensor.elements();
  if (!elements || *elements < weight.elements) {
    return Error{ErrorKind::malformed, concat("tensor ", weight.tensor.name, " has more values than its shape holds")};
  }
  const std::uint64_t parts = payload->type == weight.tensor.type ? 1 : 2;
  return StoredNumbers{*std::move(payload), (*elements - weight.elements) * parts};
}

void measure_weights(const schema::Model& model, StatisticsReport& report, Workers& workers) {
  Payloads payloads{model};
  Scan<MomentsJob> scan{workers};
  for (WeightStatistics& entry : report.weights) {
    const schema::Weight weight = schema::describe_weight(model, entry.id);
    if (weight.tensor.type == schema::ElementType::string) continue;
    if (Result<StoredNumbers> stored = open_numbers(payloads, weight)) {
      scan.add({std::move(stored->payload), &entry.numbers.emplace(Statistics::of(0, stored->omitted))});
    } else {
      entry.error = stored.error();
    }
  }
  scan.finish();
}

void add_totals_and_findings(const schema::Model& model, StatisticsReport& report) {
  constexpr double rounds_to_float16_infinity = 65520;
  std::vector<TensorId> candidates;
  std::unordered_map<TensorId, WeightStatistics*> entries;
  for (WeightStatistics& entry : report.weights) {
    if (!entry.numbers) continue;
    const Statistics& numbers = *entry.numbers;
    const schema::Weight weight = schema::describe_weight(model, entry.id);
    entry.overflows_float16 =
        schema::is_floating(weight.tensor.type) && std::max(-numbers.min, numbers.max) >= rounds_to_float16_infinity;
    report.total.merge(weight.holds_parameters() ? numbers : Statistics{.nan = numbers.nan, .inf = numbers.inf});
    if (!weight.holds_parameters() || weight.tensor.elements() <= 1U) continue;
    entry.all_zero = numbers.is_all_zero();
    if (!entry.all_zero && entries.emplace(entry.id, &entry).second) candidates.push_back(entry.id);
  }
  for (const std::vector<TensorId>& group : find_duplicates(model, candidates)) {
    for (const TensorId id : std::span{group}.subspan(1)) entries[id]->duplicate_of = group[0];
  }
}

void add_histograms(const schema::Model& model, StatisticsReport& report, std::uint32_t bins, Workers& workers) {
  report.histogram.resize(bins);
  Payloads payloads{model};
  Scan<HistogramJob> scan{workers};
  for (WeightStatistics& entry : report.weights) {
    if (!entry.numbers) continue;
    const schema::Weight weight = schema::describe_weight(model, entry.id);
    Result<StoredNumbers> stored = open_numbers(payloads, weight);
    if (!stored) continue;
    entry.histogram.resize(bins);
    HistogramJob job{std::move(stored->payload),
                     {Bins{*entry.numbers, bins}, Bins{report.total, bins}},
                     &entry.histogram,
                     weight.holds_parameters() ? &report.histogram : nullptr};
    Histogram zeros(2 * std::size_t{bins});
    job.count(0, stored->omitted, zeros);
    job.collect(zeros);
    scan.add(std::move(job));
  }
  scan.finish();
}

}  // namespace
}  // namespace weights

Statistics Statistics::of(double number, std::uint64_t count) {
  if (std::isnan(number)) return {.nan = count};
  if (std::isinf(number)) return {.inf = count};
  if (count == 0) return {};
  return {.finite = count, .zeros = number == 0 ? count : 0, .min = number, .max = number, .mean = number};
}

void Statistics::merge(const Statistics& other) {
  zeros = wire::saturating_add(zeros, other.zeros);
  nan += other.nan;
  inf += other.inf;
  if (other.finite == 0) return;
  min = std::min(min, other.min);
  max = std::max(max, other.max);
  const long double share = other.finite / (static_cast<long double>(finite) + other.finite);
  const long double step = other.mean - mean;
  mean += step * share;
  squared_deviations += other.squared_deviations + step * share * finite * step;
  finite = wire::saturating_add(finite, other.finite);
}

double Statistics::standard_deviation() const {
  return finite == 0 ? 0 : static_cast<double>(std::sqrt(squared_deviations / finite));
}

StatisticsReport weight_statistics(const schema::Model& model, std::span<const TensorId> weights, std::uint32_t bins,
                                   const ScanOptions& options) {
  StatisticsReport report;
  report.weights.reserve(weights.size());
  std::uint64_t bytes = 0;
  for (const TensorId id : weights) {
    report.weights.push_back({id});
    if (options.progress) bytes = wire::saturating_add(bytes, schema::describe_weight(model, id).bytes);
  }
  weights::Workers workers{options, wire::saturating_mul(bytes, bins == 0 ? 1 : 2)};
  weights::measure_weights(model, report, workers);
  weights::add_totals_and_findings(model, report);
  if (bins != 0) weights::add_histograms(model, report, bins, workers);
  return report;
}

}  // namespace onnxlens::analysis
