#include <algorithm>
#include <onnxlens/analysis/weight_stats.hpp>
#include <onnxlens/wire/hash.hpp>

#include "fingerprint.hpp"
#include "scan.hpp"

namespace onnxlens::analysis {
namespace weights {
namespace {

using Group = std::vector<TensorId>;

/// Splits a group by a key, and drops the tensors that have none or that end up alone.
template <class Key>
std::vector<Group> split_by(std::span<const TensorId> group, Key key) {
  std::vector<std::pair<std::uint64_t, std::size_t>> keyed;
  for (std::size_t at = 0; at < group.size(); ++at) {
    if (const std::optional<std::uint64_t> found = key(group[at])) keyed.emplace_back(*found, at);
  }
  std::ranges::sort(keyed);
  std::vector<Group> parts;
  for (std::size_t first = 0, end = 0; first < keyed.size(); first = end) {
    while (end < keyed.size() && keyed[end].first == keyed[first].first) ++end;
    if (end - first < 2) continue;
    parts.emplace_back();
    for (std::size_t at = first; at < end; ++at) parts.back().push_back(group[keyed[at].second]);
  }
  return parts;
}

/// Tells tensors apart by ever dearer tests: the shape, a sample, and only then all bytes.
class DuplicateFinder {
 public:
  DuplicateFinder(const schema::Model& model, std::uint64_t& budget)
      : model_(model), payloads_(model, Payloads::Access::samples), budget_(budget) {}

  std::vector<Group> find(std::span<const TensorId> tensors) {
    std::vector<TensorId> rivals;
    for (const Group& group : split_by(tensors, [&](TensorId id) { return std::optional{shape_hash(id)}; })) {
      rivals.insert(rivals.end(), group.begin(), group.end());
    }
    // In the file's order, neighbours share pages.
    std::ranges::sort(rivals);
    for (const Group& alike : split_by(rivals, [&](TensorId id) { return hash(id, &DuplicateFinder::sample); })) {
      const Group others = take_copies_of_first(alike);
      if (others.size() < 2) continue;
      for (const Group& equal : split_by(others, [&](TensorId id) { return hash(id, &DuplicateFinder::whole); })) {
        take_copies_of_first(equal);
      }
    }
    std::ranges::sort(found_);
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::uint64_t shape_hash(TensorId id) const {
    const schema::Tensor tensor = model_.tensor(id);
    std::uint64_t hash = wire::hash_mix(wire::table_seed(), static_cast<std::uint64_t>(tensor.type));
    for (const std::int64_t size : tensor.dims) hash = wire::hash_mix(hash, size);
    return hash;
  }

  std::optional<std::uint64_t> hash(TensorId id, std::uint64_t (DuplicateFinder::*of)(const Payload&)) {
    const Result<Payload> payload = payloads_.open(id);
    if (!payload || payload->count == 0) return std::nullopt;
    return wire::hash_mix(shape_hash(id), (this->*of)(*payload));
  }

  bool afford(std::uint64_t bytes) {
    budget_ -= std::min(budget_, bytes);
    return budget_ != 0;
  }

  std::uint64_t sample(const Payload& payload) { return sample_hash(payload, windows_[0]); }

  std::uint64_t whole(const Payload& payload) {
    std::uint64_t hash = wire::table_seed();
    if (!afford(payload.bytes.size())) return hash;
    for_each_part({0, payload.count}, payload.piece_size(), [&](Stretch piece) {
      const wire::ByteSpan bytes = payload.read(piece, windows_[0]);
      payload.bytes.will_read(bytes);
      hash = wire::hash_text(hash, wire::as_text(bytes));
    });
    return hash;
  }

  bool have_same_bytes(const Payload& a, const Payload& b) {
    if (a.type != b.type || a.count != b.count) return false;
    if (a.bytes.span().data() == b.bytes.span().data()) return true;
    if (!afford(a.bytes.size())) return false;
    for (std::uint64_t first = 0; first < a.count; first += a.piece_size()) {
      const Stretch piece{first, std::min(a.piece_size(), a.count - first)};
      if (wire::as_text(a.read(piece, windows_[0])) != wire::as_text(b.read(piece, windows_[1]))) return false;
    }
    return true;
  }

  /// Records the group of the first tensor, and returns the others.
  Group take_copies_of_first(const Group& group) {
    const Result<Payload> first = payloads_.open(group[0]);
    Group copies{group[0]};
    Group others;
    for (const TensorId id : std::span{group}.subspan(1)) {
      const Result<Payload> payload = payloads_.open(id);
      (first && payload && have_same_bytes(*first, *payload) ? copies : others).push_back(id);
    }
    if (copies.size() > 1) found_.push_back(std::move(copies));
    return others;
  }

  const schema::Model& model_;
  Payloads payloads_;
  std::uint64_t& budget_;
  PageWindows windows_;
  std::vector<Group> found_;
};

}  // namespace

std::uint64_t sample_hash(const Payload& payload, PageWindow& window) {
  constexpr std::uint64_t sample_size = 64;
  const auto add = [&](std::uint64_t hash, Stretch stretch) {
    return wire::hash_text(hash, wire::as_text(payload.read(stretch, window)));
  };
  if (payload.count <= 4 * sample_size) return add(0, {0, payload.count});
  const std::uint64_t last = (payload.count - sample_size) / 8 * 8;
  return add(add(add(0, {0, sample_size}), {last / 2, sample_size}), {last, payload.count - last});
}

}  // namespace weights

std::vector<std::vector<TensorId>> find_duplicates(const schema::Model& model, std::span<const TensorId> tensors) {
  std::uint64_t unlimited = UINT64_MAX;
  return find_duplicates(model, tensors, unlimited);
}

std::vector<std::vector<TensorId>> find_duplicates(const schema::Model& model, std::span<const TensorId> tensors,
                                                   std::uint64_t& budget) {
  return weights::DuplicateFinder{model, budget}.find(tensors);
}

}  // namespace onnxlens::analysis
