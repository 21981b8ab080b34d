#include "pattern.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <onnxlens/analysis/flow.hpp>
#include <stdexcept>
#include <string>

namespace onnxlens::analysis::blocks {
namespace {

constexpr std::array<std::pair<std::string_view, Role>, 29> role_words{{
    {"add", Role::add},
    {"sub", Role::subtract},
    {"mul", Role::multiply},
    {"div", Role::divide},
    {"pow", Role::power},
    {"sqrt", Role::square_root},
    {"reciprocal", Role::reciprocal},
    {"neg", Role::negate},
    {"erf", Role::erf},
    {"tanh", Role::tanh},
    {"sigmoid", Role::sigmoid},
    {"hardsigmoid", Role::hard_sigmoid},
    {"clip", Role::clip},
    {"softplus", Role::softplus},
    {"softmax", Role::softmax},
    {"mean", Role::mean},
    {"reduce", Role::reduce},
    {"gather", Role::gather},
    {"layernorm", Role::layer_norm},
    {"groupnorm", Role::group_norm},
    {"reshape", Role::reshape},
    {"matmul", Role::matrix_product},
    {"conv", Role::convolution},
    {"deconv", Role::transposed_convolution},
    {"concat", Role::concat},
    {"slice", Role::slice},
    {"split", Role::split},
    {"where", Role::select},
    {"test", Role::logic},
}};

}  // namespace

/// Formulas are constants of this program, so a fault in one is a bug.
class Pattern::Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  Term either() {
    Term term{.kind = Kind::either, .terms = {single()}};
    while (take('|')) term.terms.push_back(single());
    return term.terms.size() == 1 ? term.terms[0] : term;
  }

 private:
  bool take(char wanted) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  Term closed(Term term) {
    if (!take(')')) throw std::logic_error{"a pattern lacks a parenthesis before: " + std::string{rest_}};
    return term;
  }

  Term single() {
    if (take('_')) return {.kind = Kind::no_data};
    if (take('*')) return {.kind = Kind::anything};
    if (take('~')) return {.kind = Kind::behind, .terms = {single()}};
    if (take('(')) return closed(either());
    const std::string_view word = rest_.substr(0, rest_.find_first_of("(),|:? "));
    rest_.remove_prefix(word.size());
    if (word[0] <= '9') {
      Term term{.kind = Kind::number};
      std::from_chars(word.data(), word.data() + word.size(), term.number);
      return term;
    }
    if (word.size() == 1)
      return take(':') ? Term{.kind = Kind::named, .letter = word[0], .terms = {single()}}
                       : Term{.kind = Kind::letter, .letter = word[0]};
    const auto* const known = std::ranges::find(role_words, word, [](const auto& entry) { return entry.first; });
    if (known == role_words.end()) throw std::logic_error{"a pattern names no role: " + std::string{word}};
    Term term{.kind = take('?') ? Kind::optional_op : Kind::op, .role = known->second};
    while (take(term.terms.empty() ? '(' : ',')) term.terms.push_back(either());
    return closed(std::move(term));
  }

  std::string_view rest_;
};

class Pattern::Matcher {
 public:
  /// An input of an operator: data from a vertex, or else some other value.
  struct Operand {
    VertexId source = no<VertexId>;
    ValueId value = no<ValueId>;
    bool operator==(const Operand&) const = default;
  };

  Matcher(const Network& network, VertexId last, const IdVector<VertexId, bool>& free)
      : network_(network), graph_(network.graph()), free_(free), last_(last) {}

  /// A failed attempt leaves no trace. The steps of one match are bounded.
  template <class Attempt>
  bool undone_unless(Attempt succeeds) {
    const std::size_t members = members_.size();
    const std::size_t letters = letters_.size();
    const bool was_unconfirmed = is_unconfirmed_;
    if (++steps_ < 2000 && succeeds()) return true;
    members_.resize(members);
    letters_.resize(letters);
    is_unconfirmed_ = was_unconfirmed;
    return false;
  }

  bool match(const Term& term, Operand operand) {
    return undone_unless([&] { return attempt(term, operand); });
  }

  [[nodiscard]] bool is_unconfirmed() const { return is_unconfirmed_; }

  std::vector<VertexId> closed_members() {
    std::vector<VertexId> members(members_.begin(), members_.end());
    std::ranges::sort(members);
    members.erase(std::ranges::unique(members).begin(), members.end());
    const auto is_inside = [&](VertexId reader) {
      return std::ranges::binary_search(members, reader) || graph_[reader].kind == VertexKind::output;
    };
    for (const VertexId member : members) {
      if (member != last_ && (graph_[member].is_result || !std::ranges::all_of(graph_.readers(member), is_inside)))
        return {};
    }
    return members;
  }

 private:
  struct Letter {
    char letter;
    Operand operand;
  };

  [[nodiscard]] Operand input(VertexId vertex, std::uint32_t port) const {
    const Use* const use = graph_.use_at(vertex, port);
    return use != nullptr ? Operand{use->source, use->value}
                          : Operand{.value = graph_.model().wiring().input(graph_[vertex].node, port)};
  }

  [[nodiscard]] bool can_take(VertexId vertex) const {
    return exists(vertex) && free_[vertex] && graph_[vertex].scope == graph_[last_].scope;
  }
  [[nodiscard]] bool is_cast(VertexId vertex) const {
    return can_take(vertex) && (graph_[vertex].role == Role::cast || graph_[vertex].role == Role::identity);
  }

  bool attempt(const Term& term, Operand operand) {
    switch (term.kind) {
      case Kind::anything: return true;
      case Kind::no_data: return !exists(operand.source) && exists(operand.value);
      case Kind::number: return !exists(operand.source) && is_near(operand.value, term.number);
      case Kind::letter: return exists(operand.source) && bind(term.letter, operand);
      case Kind::named: return bind(term.letter, operand) && match(term.terms[0], operand);
      case Kind::either: return std::ranges::any_of(term.terms, [&](const Term& each) { return match(each, operand); });
      case Kind::behind: return match_behind(term, operand);
      case Kind::op: return match_op(term, operand);
      case Kind::optional_op:
        return undone_unless([&] { return match_op(term, operand); }) || match(term.terms[0], operand);
    }
    return false;
  }

  /// As near as float16 gets. A number in an external file is known only if shape inference has read it.
  bool is_near(ValueId value, double wanted) {
    std::optional<double> number = scalar_constant(graph_.model(), graph_.roles(), value);
    if (const DimList known = network_.fact(last_, value).value; !number && known.size() == 1) number = known[0].real();
    if (number) return std::abs(*number - wanted) <= 2e-3 * wanted;
    const TensorId id = stored_origin(graph_.model(), graph_.roles(), value);
    if (!exists(id)) return false;
    const schema::Tensor tensor = graph_.model().tensor(id);
    is_unconfirmed_ = true;
    return tensor.storage == schema::Storage::external && tensor.elements() == 1;
  }

  bool bind(char letter, Operand operand) {
    const auto* const bound = std::ranges::find(letters_, letter, &Letter::letter);
    if (bound == letters_.end()) {
      letters_.push_back({letter, operand});
      return true;
    }
    // One use may see the value through a cast that the other does not.
    for (const auto& [outer, inner] : {std::pair{operand, bound->operand}, std::pair{bound->operand, operand}}) {
      if (outer == inner) return true;
      if (is_cast(outer.source) && input(outer.source, 0) == inner) {
        members_.push_back(outer.source);
        return true;
      }
    }
    return false;
  }

  bool match_op(const Term& term, Operand operand) {
    for (int casts = 0; casts < 3 && is_cast(operand.source); ++casts) {
      members_.push_back(operand.source);
      operand = input(operand.source, 0);
    }
    const VertexId vertex = operand.source;
    if (!can_take(vertex) || graph_[vertex].role != term.role) return false;
    members_.push_back(vertex);
    const auto match_inputs = [&](std::uint32_t swap) {
      for (std::uint32_t at = 0; at < term.terms.size(); ++at) {
        if (!match(term.terms[at], input(vertex, at ^ swap))) return false;
      }
      return true;
    };
    if (term.role != Role::add && term.role != Role::multiply) return match_inputs(0);
    if (graph_.model().wiring().inputs(graph_[vertex].node).size() != 2) return false;
    return undone_unless([&] { return match_inputs(0); }) || match_inputs(1);
  }

  bool match_behind(const Term& term, Operand operand, int depth = 0) {
    if (match(term.terms[0], operand)) return true;
    if (depth == 8 || !can_take(operand.source)) return false;
    const Role role = graph_[operand.source].role;
    if (family_of(role) != Family::arithmetic && family_of(role) != Family::movement && role != Role::tanh &&
        role != Role::clip)
      return false;
    members_.push_back(operand.source);
    const std::span<const Use> uses = graph_.uses(operand.source);
    return uses.size() <= 3 && std::ranges::any_of(uses, [&](const Use& use) {
             return undone_unless([&] { return match_behind(term, {use.source, use.value}, depth + 1); });
           });
  }

  const Network& network_;
  const DataGraph& graph_;
  const IdVector<VertexId, bool>& free_;
  VertexId last_;
  SmallVector<VertexId, 32> members_;
  SmallVector<Letter, 8> letters_;
  int steps_ = 0;
  bool is_unconfirmed_ = false;
};

Pattern::Pattern(std::string_view formula) : root_(Parser{formula}.either()), ends_(256) { note_ends(root_); }

void Pattern::note_ends(const Term& term) {
  if (term.kind == Kind::op || term.kind == Kind::optional_op) ends_[static_cast<std::size_t>(term.role)] = true;
  if (term.kind == Kind::optional_op || term.kind == Kind::named) note_ends(term.terms[0]);
  if (term.kind != Kind::either) return;
  for (const Term& each : term.terms) note_ends(each);
}

Pattern::Match Pattern::match(const Network& network, VertexId last, const IdVector<VertexId, bool>& free) const {
  Matcher matcher{network, last, free};
  if (!matcher.match(root_, {last, network.model().wiring().output(network.graph()[last].node)})) return {};
  return {matcher.closed_members(), matcher.is_unconfirmed()};
}

}  // namespace onnxlens::analysis::blocks
