// What differs between weights that stand for each other, and which have no twin.
#include <algorithm>
#include <onnxlens/analysis/weight_values.hpp>
#include <onnxlens/wire/checked.hpp>

#include "side.hpp"
#include "weight_error.hpp"

namespace onnxlens::analysis::diff {
namespace {

ChangeSide place_of_weight(const Side& side, ValueId leaf) {
  const std::span<const NodeId> readers = side.wiring.consumers(leaf);
  return {.name = side.wiring.value(leaf).name,
          .node = readers.empty() ? no<NodeId> : readers[0],
          .value = leaf,
          .tensor = side.stored[leaf]};
}

struct WeightVerdict {
  std::atomic<bool> differs = false;  ///< In type, shape or bytes.
  bool is_comparable = false;         ///< Number by number.
  ErrorSums sums;
};

class WeightComparison {
 public:
  WeightComparison(Comparison& comparison, std::span<const WeightPair> pairs)
      : before_(comparison.before),
        after_(comparison.after),
        result_(comparison.result),
        pairs_(pairs),
        verdicts_(pairs.size()) {}

  /// Most weights are equal, so their bytes are compared before any is converted.
  void find_differences(const ScanOptions& options) {
    weights::Workers workers{options, options.progress ? bytes_of([](const WeightVerdict&) { return true; }) : 0};
    weights::Scan<EqualityJob> scan{workers};
    for (std::size_t at = 0; at < pairs_.size(); ++at) judge(at, scan);
    scan.finish();
  }

  void measure_errors(const ScanOptions& options) {
    const auto is_due = [](const WeightVerdict& verdict) { return verdict.differs && verdict.is_comparable; };
    weights::Workers workers{options, options.progress ? bytes_of(is_due) : 0};
    weights::Scan<ErrorJob> scan{workers};
    for (std::size_t at = 0; at < pairs_.size(); ++at) {
      if (is_due(verdicts_[at])) verdicts_[at].is_comparable = measure(pairs_[at], verdicts_[at].sums, scan);
    }
    scan.finish();
  }

  void report() {
    for (std::size_t at = 0; at < pairs_.size(); ++at) report(at);
    report_lone(before_, ChangeAction::removed, &Change::before);
    report_lone(after_, ChangeAction::added, &Change::after);
  }

 private:
  [[nodiscard]] schema::Tensor first(const WeightPair& pair) const {
    return before_.model.tensor(before_.stored[pair.before]);
  }
  [[nodiscard]] schema::Tensor second(const WeightPair& pair) const {
    return after_.model.tensor(after_.stored[pair.after]);
  }

  template <class Counts>
  std::uint64_t bytes_of(Counts counts) const {
    std::uint64_t bytes = 0;
    for (std::size_t at = 0; at < pairs_.size(); ++at) {
      if (counts(verdicts_[at])) bytes = wire::saturating_add(bytes, first(pairs_[at]).bytes().value_or(0));
    }
    return bytes;
  }

  static Result<weights::Payload> open(const Side& side, weights::Payloads& payloads, ValueId leaf) {
    const schema::Tensor tensor = side.model.tensor(side.stored[leaf]);
    if (tensor.storage != schema::Storage::sparse) return payloads.open(side.stored[leaf]);
    Result<wire::Bytes> dense = dense_data(side.model, side.stored[leaf], 16 << 20);
    if (!dense) return dense.error();
    return weights::Payload::of(tensor, *std::move(dense));
  }

  void judge(std::size_t at, weights::Scan<EqualityJob>& scan) {
    const WeightPair& pair = pairs_[at];
    WeightVerdict& verdict = verdicts_[at];
    const schema::Tensor a = first(pair);
    const schema::Tensor b = second(pair);
    const bool same_shape = std::ranges::equal(a.dims, b.dims);
    verdict.differs = !same_shape || a.type != b.type;
    if (!same_shape || (!before_.reads_weights && !before_.is_structure(pair.before))) return;
    if (a.type == schema::ElementType::string || b.type == schema::ElementType::string ||
        (a.storage == schema::Storage::sparse && b.storage == schema::Storage::sparse)) {
      if (lacks_strings(before_, pair.before) || lacks_strings(after_, pair.after)) return;
      ++result_.weights_compared;
      verdict.differs =
          before_.tensor_hash(before_.stored[pair.before]) != after_.tensor_hash(after_.stored[pair.after]);
      verdict.is_comparable = true;
      return;
    }
    Result<weights::Payload> in_a = open(before_, payloads_a_, pair.before);
    Result<weights::Payload> in_b = open(after_, payloads_b_, pair.after);
    if (!in_a || !in_b) return judge_unreadable(at, in_a, in_b);
    ++result_.weights_compared;
    verdict.is_comparable = true;
    if (exists(pair.before_dequantizer) || exists(pair.after_dequantizer)) verdict.differs = true;
    if (!verdict.differs) scan.add({{*std::move(in_a), *std::move(in_b)}, &verdict.differs});
  }

  /// Whether it is strings in an external file that cannot be read, which then count as unread.
  bool lacks_strings(const Side& side, ValueId leaf) {
    const schema::Tensor tensor = side.model.tensor(side.stored[leaf]);
    if (tensor.type != schema::ElementType::string || tensor.storage != schema::Storage::external) return false;
    const Result<std::vector<std::string_view>> strings = string_values(side.model, side.stored[leaf]);
    if (!strings && result_.weights_unread++ == 0) result_.unread_reason = strings.error();
    return !strings;
  }

  /// Data that is out of reach says nothing. A weight that is broken in only one model has changed.
  void judge_unreadable(std::size_t at, const Result<weights::Payload>& a, const Result<weights::Payload>& b) {
    for (const Result<weights::Payload>* const payload : {&a, &b}) {
      if (payload->ok() || payload->error().kind == ErrorKind::malformed || payload->error().kind == ErrorKind::failed)
        continue;
      if (result_.weights_unread++ == 0) result_.unread_reason = payload->error();
      return;
    }
    if (a.ok() == b.ok() && std::ranges::equal(first(pairs_[at]).raw, second(pairs_[at]).raw)) return;
    verdicts_[at].differs = true;
    faults_[at] = {a ? "" : a.error().message(), b ? "" : b.error().message()};
  }

  /// Returns false if the two do not hold numbers on one scale.
  bool measure(const WeightPair& pair, ErrorSums& sums, weights::Scan<ErrorJob>& scan) {
    Result<weights::Payload> a = open(before_, payloads_a_, pair.before);
    Result<weights::Payload> b = open(after_, payloads_b_, pair.after);
    if (!a || !b || a->count != b->count) return false;
    ErrorJob job{{*std::move(a), *std::move(b)}, {}, &sums};
    if (exists(pair.before_dequantizer))
      job.dequantizations[0] = Dequantization::of(before_, pair.before_dequantizer, first(pair));
    if (exists(pair.after_dequantizer))
      job.dequantizations[1] = Dequantization::of(after_, pair.after_dequantizer, second(pair));
    if (exists(pair.before_dequantizer) != job.dequantizations[0].has_value()) return false;
    if (exists(pair.after_dequantizer) != job.dequantizations[1].has_value()) return false;
    const auto is_real = [&](std::size_t side) {
      return job.dequantizations[side] || schema::is_floating(job.payloads[side].type);
    };
    if (is_real(0) != is_real(1)) return false;
    scan.add(std::move(job));
    return true;
  }

  void report(std::size_t at) {
    const WeightPair& pair = pairs_[at];
    const WeightVerdict& verdict = verdicts_[at];
    const auto add = [&](ChangeAction action) -> Change& {
      return result_.changes.emplace_back(Change{action, ChangeSubject::weight, place_of_weight(before_, pair.before),
                                                 place_of_weight(after_, pair.after)});
    };
    if (exists(before_.producer(pair.before)) != exists(after_.producer(pair.after))) add(ChangeAction::moved);
    // Bytes also differ between two NaNs, and in unused bits.
    if (!verdict.differs ||
        (verdict.is_comparable && verdict.sums.differing == 0 && first(pair).type == second(pair).type))
      return;
    Change& change = add(ChangeAction::changed);
    if (verdict.is_comparable) change.error = verdict.sums.result();
    if (const auto fault = faults_.find(at); fault != faults_.end())
      std::tie(change.before.text, change.after.text) = fault->second;
  }

  /// A weight that only added nodes read is a part of that change, and likewise for removed ones.
  void report_lone(const Side& side, ChangeAction action, ChangeSide Change::*place) {
    for (const ValueId id : side.wiring.values()) {
      if (!side.is_leaf(id) || exists(side.twin_values[id]) || !exists(side.twin_graphs[side.wiring.value(id).graph]))
        continue;
      const Side& other = &side == &before_ ? after_ : before_;
      const auto is_kept = [&](NodeId reader) {
        const NodeId twin = side.twin_nodes[reader];
        return exists(twin) && side.operator_hash(reader) == other.operator_hash(twin);
      };
      const std::span<const NodeId> readers = side.wiring.consumers(id);
      if (!readers.empty() && std::ranges::none_of(readers, is_kept)) continue;
      result_.changes.emplace_back(Change{action, ChangeSubject::weight}).*place = place_of_weight(side, id);
    }
  }

  Side& before_;
  Side& after_;
  Diff& result_;
  std::span<const WeightPair> pairs_;
  std::vector<WeightVerdict> verdicts_;
  std::unordered_map<std::size_t, std::pair<std::string, std::string>> faults_;
  weights::Payloads payloads_a_{before_.model};
  weights::Payloads payloads_b_{after_.model};
};

}  // namespace

void compare_weights(Comparison& comparison, std::span<const WeightPair> pairs, const ScanOptions& options) {
  WeightComparison weights{comparison, pairs};
  weights.find_differences(options);
  weights.measure_errors(options);
  weights.report();
  comparison.result.weights_wanted = comparison.before.reads_weights;
}

}  // namespace onnxlens::analysis::diff
