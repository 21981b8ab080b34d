#include "pattern.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <onnxlens/analysis/flow.hpp>
#include <stdexcept>
#include <string>

namespace onnxlens::analysis::blocks {
namespace {

struct RoleWord {
  std::string_view word;
  Role role;
  std::string_view name{};  ///< Only those that every format has.
};

constexpr auto role_words = std::to_array<RoleWord>({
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
    {"average", Role::mean},
    {"sum", Role::reduce, "ReduceSum"},
    {"max", Role::reduce, "ReduceMax"},
    {"exp", Role::arithmetic, "Exp"},
    {"cumsum", Role::arithmetic, "CumSum"},
    {"quantize", Role::quantize},
    {"batchnorm", Role::batch_norm},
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
});

/// Words for what exporters write in several ways. `#` is the argument.
struct Shorthand {
  std::string_view word;
  std::string_view text;
};

constexpr auto shorthands = std::to_array<Shorthand>({
    {"square", "pow(#, 2) | mul(#, #)"},
    {"mean", "average(#) | mul(sum(#), _=1/n) | div(sum(#), _=n)"},
    {"turned", "add(mul(#, *), mul(~concat(~neg(~#), ~#), *))"},
    {"rsqrt", "reciprocal(sqrt(#)) | div(1, sqrt(#)) | pow(sqrt(#), _=-1)"},
});

}  // namespace

/// Formulas are constants of this program, so a fault in one is a bug.
class Pattern::Parser {
 public:
  explicit Parser(std::string_view text, const Term* argument = nullptr) : rest_(text), argument_(argument) {}

  Term either() {
    Term first = single();
    if (!take('|')) return first;
    Term term{.kind = Kind::either};
    term.terms.push_back(std::move(first));
    term.terms.push_back(single());
    while (take('|')) term.terms.push_back(single());
    return term;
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
    if (take('_')) return take('=') ? expected(take_word()) : Term{.kind = Kind::no_data};
    if (take('*')) return {.kind = Kind::anything};
    if (take('~')) return {.kind = Kind::behind, .terms = {single()}};
    if (take('^')) return {.kind = Kind::moved, .terms = {single()}};
    if (take('(')) return closed(either());
    if (argument_ != nullptr && take('#')) return *argument_;
    if (take('@')) return {.kind = Kind::made_by, .role = role_word(take_word()).role};
    const std::string_view word = take_word();
    if (word[0] <= '9') return numeric(Kind::number, word);
    if (word.size() == 1)
      return take(':') ? Term{.kind = Kind::named, .letter = word[0], .terms = {single()}}
                       : Term{.kind = Kind::letter, .letter = word[0]};
    if (const auto* const known = std::ranges::find(shorthands, word, &Shorthand::word); known != shorthands.end()) {
      const Term argument = single();
      return Parser{known->text, &argument}.either();
    }
    const RoleWord& known = role_word(word);
    Term term{.kind = take('?') ? Kind::optional_op : Kind::op, .role = known.role, .name = known.name};
    while (take(term.terms.empty() ? '(' : ',')) term.terms.push_back(either());
    return closed(term.role == Role::multiply && term.terms.size() == 3 ? in_any_order(term.terms) : std::move(term));
  }

  static Term numeric(Kind kind, std::string_view word) {
    Term term{.kind = kind};
    std::from_chars(word.data(), word.data() + word.size(), term.number);
    return term;
  }

  static Term expected(std::string_view word) {
    if (word == "n") return {.kind = Kind::count};
    return word == "1/n" ? Term{.kind = Kind::share} : numeric(Kind::no_other_number, word);
  }

  std::string_view take_word() {
    const std::string_view word = rest_.substr(0, rest_.find_first_of("(),|:? "));
    rest_.remove_prefix(word.size());
    return word;
  }

  static const RoleWord& role_word(std::string_view word) {
    const auto* const known = std::ranges::find(role_words, word, &RoleWord::word);
    if (known == role_words.end()) throw std::logic_error{"a pattern names no role: " + std::string{word}};
    return *known;
  }

  /// The first factor is always matched first, so that it gives the letters their meaning.
  static Term in_any_order(const std::vector<Term>& factors) {
    const auto times = [](const Term& a, const Term& b) {
      return Term{.kind = Kind::op, .role = Role::multiply, .terms = {a, b}};
    };
    return {
        .kind = Kind::either,
        .terms = {times(times(factors[0], factors[1]), factors[2]), times(times(factors[0], factors[2]), factors[1]),
                  times(factors[0], times(factors[1], factors[2]))}};
  }

  std::string_view rest_;
  const Term* argument_;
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
  static bool is_no_data(Operand operand) { return !exists(operand.source) && exists(operand.value); }
  [[nodiscard]] bool is_cast(VertexId vertex) const {
    if (!can_take(vertex)) return false;
    const Role role = graph_[vertex].role;
    return role == Role::cast || role == Role::identity ||
           (family_of(role) == Family::quantization &&
            graph_.model().wiring().outputs(graph_[vertex].node).size() == 1);
  }

  [[nodiscard]] bool plays(VertexId vertex, const Term& term) const {
    const auto is_named = [&](std::string_view name) { return graph_.model().op(graph_[vertex].node).name == name; };
    // Converters write the mean over the last of three axes as a pool.
    if (term.role == Role::mean && graph_[vertex].role == Role::global_pool)
      return is_named("GlobalAveragePool") && network_.input(vertex, 0).shape.size() == 3;
    return graph_[vertex].role == term.role && (term.name.empty() || is_named(term.name));
  }

  bool attempt(const Term& term, Operand operand) {
    switch (term.kind) {
      case Kind::anything: return true;
      case Kind::no_data: return is_no_data(operand);
      case Kind::number: return !exists(operand.source) && is_near(operand.value, term.number);
      case Kind::letter: return exists(operand.source) && bind(term.letter, operand);
      case Kind::named: return bind(term.letter, operand) && match(term.terms[0], operand);
      case Kind::either: return std::ranges::any_of(term.terms, [&](const Term& each) { return match(each, operand); });
      case Kind::made_by: return exists(operand.source) && graph_[operand.source].role == term.role;
      case Kind::no_other_number: return may_be(operand, term.number);
      case Kind::count: return may_be(operand, summed_count());
      case Kind::share: return may_be(operand, 1 / summed_count());
      case Kind::moved:
      case Kind::behind: return match_behind(term, operand);
      case Kind::op: return match_op(term, operand);
      case Kind::optional_op:
        return undone_unless([&] { return match_op(term, operand); }) || match(term.terms[0], operand);
    }
    return false;
  }

  /// A quantizer stores even the constants of a formula as integers.
  [[nodiscard]] std::optional<double> number_in(ValueId value) const {
    const schema::Wiring& wiring = graph_.model().wiring();
    const auto plain = [&](ValueId each) { return scalar_constant(graph_.model(), graph_.roles(), each); };
    const auto maker_of = [&](ValueId each, Role role) {
      const NodeId node = exists(each) ? wiring.value(each).producer : no<NodeId>;
      return exists(node) && graph_.roles()[node] == role ? node : no<NodeId>;
    };
    const NodeId maker = maker_of(value, Role::dequantize);
    if (!exists(maker)) return plain(value);
    if (const NodeId pair = maker_of(wiring.input(maker, 0), Role::quantize); exists(pair))
      return plain(wiring.input(pair, 0));
    const std::optional<double> steps = plain(wiring.input(maker, 0));
    const std::optional<double> scale = plain(wiring.input(maker, 1));
    if (!steps || !scale) return std::nullopt;
    return (*steps - plain(wiring.input(maker, 2)).value_or(0)) * *scale;
  }

  /// A number in an external file is known only if shape inference has read it.
  [[nodiscard]] std::optional<double> known_number(ValueId value) const {
    if (const std::optional<double> number = number_in(value)) return number;
    const DimList known = network_.fact(last_, value).value;
    return known.size() == 1 ? known[0].real() : std::nullopt;
  }

  /// By more than float16 explains. Nothing differs from NaN.
  static bool differs(double number, double wanted) { return std::abs(number - wanted) > 2e-3 * std::abs(wanted); }

  /// `wanted` is NaN if it is unknown.
  [[nodiscard]] bool may_be(Operand operand, double wanted) const {
    if (!is_no_data(operand)) return false;
    const std::optional<double> number = known_number(operand.value);
    return !number || !differs(*number, wanted);
  }

  /// How many elements the sum that was matched last adds up for each result; NaN if that is not fixed.
  [[nodiscard]] double summed_count() const {
    const DimList before = network_.input(sum_, 0).shape;
    const DimList after = network_.output(sum_).shape;
    const auto is_open = [](Dim size) { return !size.is_constant(); };
    if (!before.is_known() || !after.is_known() ||
        std::ranges::count_if(before, is_open) != std::ranges::count_if(after, is_open))
      return std::numeric_limits<double>::quiet_NaN();
    double count = 1;
    for (const Dim size : before) count *= static_cast<double>(size.constant_or(1));
    for (const Dim size : after) count /= static_cast<double>(size.constant_or(1));
    return count;
  }

  bool is_near(ValueId value, double wanted) {
    if (const std::optional<double> number = known_number(value))
      return !std::isnan(*number) && !differs(*number, wanted);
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
    if (!can_take(vertex) || !plays(vertex, term)) return false;
    const std::uint32_t second = second_port(network_, vertex);
    members_.push_back(vertex);
    const auto match_inputs = [&](std::uint32_t swap) {
      for (std::uint32_t at = 0; at < term.terms.size(); ++at) {
        if (!match(term.terms[at], input(vertex, (at ^ swap) == 1 ? second : at ^ swap))) return false;
      }
      if (term.role == Role::reduce) sum_ = vertex;
      return true;
    };
    if (term.role != Role::add && term.role != Role::multiply) return match_inputs(0);
    if (second == 1 && graph_.model().wiring().inputs(graph_[vertex].node).size() != 2) return false;
    return undone_unless([&] { return match_inputs(0); }) || match_inputs(1);
  }

  bool match_behind(const Term& term, Operand operand, int depth = 0) {
    if (match(term.terms[0], operand)) return true;
    if (depth == 8 || !can_take(operand.source)) return false;
    const Role role = graph_[operand.source].role;
    const bool is_cheap = family_of(role) == Family::arithmetic || role == Role::tanh || role == Role::clip;
    if (family_of(role) != Family::movement && !(is_cheap && term.kind == Kind::behind)) return false;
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
  VertexId sum_ = no<VertexId>;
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
