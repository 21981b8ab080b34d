#pragma once

#include <cstdint>
#include <onnxlens/analysis/blocks.hpp>
#include <string_view>
#include <vector>

namespace onnxlens::analysis::blocks {

/// A small graph of operators, written as the formula that its last operator computes:
///
///     mul(x, sigmoid(x))   operators by role; further inputs are ignored; add and mul commute
///     mul(a, b, c)         a product of three, multiplied in any order
///     square(a)            any of the ways to write it; see `shorthands`
///     x                    a single letter is any data, the same wherever the letter stands
///     _   0.5   *          anything but data; that constant; anything at all
///     _=-1   _=n   _=1/n   anything but data or another constant; n is the number of terms in the sum before it
///     @quantize            data from an operator of this role, which is not taken
///     m:mean(x)            names what follows, so that a letter can refer to it
///     add?(a, _)           the operator, or just its first argument
///     a|b                  either
///     ~a                   `a`, perhaps behind a few cheap operators
///     ^a                   the same, but they only move elements
///
/// Casts and quantization between operators are passed over.
class Pattern {
 public:
  explicit Pattern(std::string_view formula);

  /// Whether a match can end at an operator of this role.
  [[nodiscard]] bool can_end_at(Role role) const { return ends_[static_cast<std::size_t>(role)]; }

  struct Match {
    std::vector<VertexId> members{};  ///< Ascending. Empty if there is no match.
    bool is_unconfirmed = false;      ///< One of its constants is in an external file, and was not read.
  };
  /// A match that ends at `last`. Only vertices that are `free` are taken, and nothing outside the match
  /// may read its inner values.
  [[nodiscard]] Match match(const Network& network, VertexId last, const IdVector<VertexId, bool>& free) const;

 private:
  class Parser;
  class Matcher;

  enum class Kind : std::uint8_t {
    op,
    optional_op,
    letter,
    named,
    no_data,
    number,
    no_other_number,
    count,
    share,
    anything,
    either,
    behind,
    moved,
    made_by
  };
  struct Term {
    Kind kind = Kind::anything;
    Role role = Role::other;
    std::string_view name{};  ///< Of the operator, where its role says too little.
    char letter = 0;
    double number = 0;
    std::vector<Term> terms{};
  };

  void note_ends(const Term& term);

  Term root_;
  std::vector<bool> ends_;
};

}  // namespace onnxlens::analysis::blocks
