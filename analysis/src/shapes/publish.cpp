// The last step: all that was learnt is applied, and symbols get their names or are hidden.
#include <algorithm>
#include <onnxlens/wire/concat.hpp>

#include "engine.hpp"

namespace onnxlens::analysis::shapes {
namespace {

class Publisher {
 public:
  explicit Publisher(Tables& tables) : tables_(tables), published_(tables.facts.size(), nullptr) {}

  Dim dim(Dim original) {
    const Dim simplest = tables_.algebra.current(original);
    if (is_hidden(simplest)) return {};
    name_data_symbols(simplest);
    return simplest;
  }

  const Fact* fact(const Fact* original) {
    const Fact*& known = published_[FactPool::number_of(original).bits()];
    if (known == nullptr) {
      Fact shown = *original;
      shown.items = {};
      known = tables_.facts.intern(tables_.facts.mapped(shown, [&](Dim each) { return dim(each); }));
    }
    return known;
  }

  /// Puts the shapes in place of each `{}`.
  void complete(Contradiction& contradiction) {
    std::size_t from = 0;
    for (const Fact** subject : {&contradiction.first, &contradiction.second}) {
      if (*subject == nullptr) continue;
      *subject = fact(*subject);
      from = contradiction.message.find("{}", from);
      if (from == std::string::npos) continue;
      const std::string shape = to_string((*subject)->shape);
      contradiction.message.replace(from, 2, shape);
      from += shape.size();
    }
  }

 private:
  void name_data_symbols(Dim dim) {
    if (!dim.depends_on_data()) return;
    for (const Dim operand : dim.operands()) name_data_symbols(operand);
    Symbol* const symbol = dim.expression().symbol;
    if (symbol == nullptr || !symbol->name.empty()) return;
    symbol->name = concat('?', ++data_symbols_);
    tables_.symbols.push_back(symbol);
  }

  Tables& tables_;
  std::vector<const Fact*> published_;
  std::size_t data_symbols_ = 0;
};

}  // namespace

void Engine::publish() {
  // The inputs keep the names that the file gives them, whatever those were found to equal.
  std::vector<const Fact*> inputs;
  for (const ValueId id : wiring_.inputs(main_graph)) inputs.push_back(place(id));

  Publisher publisher{*tables_};
  for (Frame& frame : tables_->frames) {
    for (const Fact*& fact : frame.facts) fact = publisher.fact(fact);
    for (auto& [node, count] : frame.iterations) count = publisher.dim(count);
    std::ranges::stable_sort(frame.calls, {}, &std::pair<NodeId, const Frame*>::first);
    std::ranges::stable_sort(frame.iterations, {}, &std::pair<NodeId, Dim>::first);
  }
  for (Contradiction& contradiction : tables_->contradictions) publisher.complete(contradiction);

  for (std::size_t at = 0; at < inputs.size(); ++at) {
    const ValueId id = wiring_.inputs(main_graph)[at];
    if (!exists(wiring_.value(id).initializer)) place(id) = inputs[at];
  }
}

}  // namespace onnxlens::analysis::shapes
