#include <algorithm>
#include <charconv>
#include <deque>
#include <onnxlens/export/names.hpp>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/id_table.hpp>
#include <onnxlens/wire/small_vector.hpp>

namespace onnxlens::exporter {
namespace {

enum class NamePart : std::uint8_t { number, word, other };

NamePart part_of(char c) {
  if (c >= '0' && c <= '9') return NamePart::number;
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'z' ? NamePart::word : NamePart::other;
}

/// Whether `next` is one more than `number`, with the same zeros in front.
bool is_successor(std::string_view number, std::string_view next) {
  std::uint32_t value = 0;
  if (std::from_chars(number.data(), number.data() + number.size(), value).ec != std::errc{}) return false;
  const std::string digits = concat(std::uint64_t{value} + 1);
  return next == std::string(number.size() - std::min(number.size(), digits.size()), '0') + digits;
}

/// "0…3,7"
std::string number_list(std::vector<std::string_view>& numbers) {
  std::ranges::sort(numbers, {}, [](std::string_view number) { return std::pair{number.size(), number}; });
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  std::string list;
  for (std::size_t first = 0; first < numbers.size();) {
    std::size_t last = first;
    while (last + 1 < numbers.size() && is_successor(numbers[last], numbers[last + 1])) ++last;
    append(list, first == 0 ? "" : ",", numbers[first]);
    if (last > first) append(list, last == first + 1 ? "," : "…", numbers[last]);
    first = last + 1;
  }
  return list;
}

/// Merges names that are equal in all parts but one, which keeps every pattern exact.
class NameFolder {
 public:
  void add(std::string_view name, std::string_view kind) {
    Fold& fold = folds_.emplace_back();
    fold.kind = kind;
    fold.members.push_back(static_cast<std::uint32_t>(folds_.size() - 1));
    while (!name.empty()) {
      const NamePart part = fold.parts.size() + 1 < most_parts ? part_of(name[0]) : NamePart::other;
      std::size_t size = fold.parts.size() + 1 < most_parts ? 1 : name.size();
      while (size < name.size() && part_of(name[size]) == part) ++size;
      fold.parts.push_back({name.substr(0, size), part});
      name.remove_prefix(size);
    }
    longest_ = std::max(longest_, fold.parts.size());
  }

  std::vector<NameGroup> finish() {
    for (const NamePart part : {NamePart::number, NamePart::word}) {
      for (std::size_t at = 0; at < longest_; ++at) fold_at(at, part);
    }
    std::vector<NameGroup> groups;
    for (Fold& fold : folds_) {
      std::ranges::sort(fold.members);
      groups.push_back({join(fold.parts, "", [](const Part& part) { return part.text; }),
                        {fold.members.begin(), fold.members.end()}});
    }
    return groups;
  }

 private:
  static constexpr std::size_t most_parts = 32;

  struct Part {
    std::string_view text;
    NamePart kind;
  };
  struct Fold {
    std::string_view kind;
    SmallVector<Part, 8> parts;
    SmallVector<std::uint32_t, 2> members;
  };

  [[nodiscard]] std::uint64_t hash_without(const Fold& fold, std::size_t skipped) const {
    std::uint64_t hash = wire::hash_text(seed_, fold.kind);
    for (std::size_t at = 0; at < fold.parts.size(); ++at) {
      if (at != skipped) hash = wire::hash_text(hash, fold.parts[at].text);
    }
    return hash;
  }

  static bool equal_without(const Fold& a, const Fold& b, std::size_t skipped) {
    return a.kind == b.kind && std::ranges::equal(a.parts, b.parts, [&](const Part& x, const Part& y) {
             return &x == &a.parts[skipped] || x.text == y.text;
           });
  }

  void fold_at(std::size_t at, NamePart part) {
    wire::IdTable table;
    std::vector<SmallVector<std::uint32_t, 2>> sets;
    for (std::uint32_t id = 0; id < folds_.size(); ++id) {
      const Fold& fold = folds_[id];
      if (at >= fold.parts.size() || fold.parts[at].kind != part) continue;
      if (part == NamePart::word && fold.members.size() == 1) continue;
      std::uint32_t& set = table.claim(
          hash_without(fold, at), [&](std::uint32_t known) { return equal_without(folds_[sets[known][0]], fold, at); });
      if (set == wire::IdTable::absent) {
        set = static_cast<std::uint32_t>(sets.size());
        sets.emplace_back();
      }
      sets[set].push_back(id);
    }
    for (const auto& set : sets) {
      if (set.size() > 2 || (set.size() == 2 && folds_[set[0]].members.size() > 1)) merge(set, at);
    }
    std::erase_if(folds_, [](const Fold& fold) { return fold.members.empty(); });
  }

  void merge(std::span<const std::uint32_t> set, std::size_t at) {
    Fold& first = folds_[set[0]];
    std::vector<std::string_view> choices{first.parts[at].text};
    for (const std::uint32_t id : set.subspan(1)) {
      choices.push_back(folds_[id].parts[at].text);
      first.members.append(folds_[id].members);
      folds_[id].members.clear();
    }
    const std::string list = first.parts[at].kind == NamePart::number ? number_list(choices) : join(choices, ",");
    if (choices.size() > 1) first.parts[at] = {lists_.emplace_back(concat('{', list, '}')), NamePart::other};
  }

  std::vector<Fold> folds_;
  std::deque<std::string> lists_;
  std::size_t longest_ = 0;
  std::uint64_t seed_ = wire::table_seed();
};

}  // namespace

std::vector<NameGroup> fold_names(std::span<const std::string_view> names, std::span<const std::string> kinds) {
  NameFolder folder;
  for (std::size_t at = 0; at < names.size(); ++at)
    folder.add(names[at], kinds.empty() ? std::string_view{} : kinds[at]);
  return folder.finish();
}

}  // namespace onnxlens::exporter
