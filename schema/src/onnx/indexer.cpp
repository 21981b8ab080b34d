#include "indexer.hpp"

#include <algorithm>
#include <onnxlens/wire/message.hpp>
#include <utility>

#include "messages.hpp"
#include "operator_table.hpp"
#include "paging.hpp"
#include "screen.hpp"

namespace onnxlens::schema::onnx {
namespace {

using wire::ByteSpan;
using wire::Reader;

/// The one pass over the file, which records where each entry lies.
/// Bodies wait in a queue, so each graph's nodes get consecutive ids and nothing recurses.
class Indexer {
 public:
  Indexer(const wire::Bytes& file, const OpenOptions& options, Index& index, Locations& locations)
      : file_(file),
        options_(options),
        index_(index),
        locations_(locations),
        paging_(file, options.read_ahead),
        quota_(options.limits),
        screen_(options.limits, quota_),
        operators_(index.operators) {}

  Status run() {
    reserve();
    add_graph({}, 1);
    scan_model();
    for (std::size_t next = 0; next < queue_.size() && going(); ++next) scan_body(to_id<GraphId>(next));
    if (screen_.failed()) {
      const Status valid = wire::validate(file_.span(), proto::model::message, options_.limits.max_nesting);
      return valid ? Error{ErrorKind::io, "changed while it was being read"} : valid.error();
    }
    if (quota_.refusal()) return *quota_.refusal();
    if (queue_.front().parts.empty())
      return Error{ErrorKind::wrong_format, "holds no graph, so it is not an ONNX model or is cut short"};
    index_.header.unknown_fields = screen_.unknown_fields();
    link_functions(index_);
    return done;
  }

 private:
  struct Queued {
    SmallVector<ByteSpan, 1> parts;  // Protobuf merges the occurrences of a message.
    std::uint32_t depth;             // Of messages.
    std::uint32_t levels;            // Of graphs around it.
  };
  /// Whose attribute is being scanned.
  struct Holder {
    GraphId graph;
    NodeId node;
  };

  [[nodiscard]] bool going() const { return !screen_.failed() && !quota_.refusal(); }

  /// Pages that are reserved but never written cost nothing, and growing would copy.
  void reserve() {
    const std::size_t entries = std::min<std::size_t>(file_.size() / 32, 1 << 20);
    const auto make_room = [entries](auto& table) {
      table.reserve(entries);
      wire::prefer_huge_pages(std::as_bytes(std::span{table.data(), entries}));
    };
    make_room(index_.nodes);
    make_room(index_.tensors);
    make_room(locations_.nodes);
    make_room(locations_.attributes);
    make_room(locations_.tensors);
  }

  [[nodiscard]] bool may_be_cut(const Reader& reader) const {
    return options_.partial &&
           (reader.fault() == wire::Fault::cut_payload || reader.fault() == wire::Fault::cut_header);
  }

  void scan_model() {
    Header& header = index_.header;
    header.format = onnx_format;
    header.format_title = "ONNX";
    Reader reader{file_.span()};
    while (going() && reader.next()) {
      if (reader.tag() == proto::model::graph) {
        queue_.front().parts.push_back(reader.bytes());
        quota_.add_entries(1);
      } else if (reader.tag() == proto::model::functions) {
        const GraphId body = add_graph({.function = index_.functions.next_id()}, 1);
        queue_.back().parts.push_back(reader.bytes());
        index_.functions.emplace_back().body = body;
      } else {
        screen_.pass_over(reader, proto::model::message, 0);
        if (going()) read_header_field(reader, header);
      }
    }
    if (!may_be_cut(reader)) return screen_.finish(reader, 0);
    const bool in_payload = reader.fault() == wire::Fault::cut_payload;
    header.missing_bytes = in_payload ? reader.uint64() - reader.cut_payload().size() : 1;
    if (in_payload && reader.tag() == proto::model::graph) {
      cut_part_ = reader.cut_payload().data();
      queue_.front().parts.push_back(reader.cut_payload());
    }
  }

  /// What a graph knows of its surroundings.
  struct Surroundings {
    GraphId parent = no<GraphId>;
    NodeId owner = no<NodeId>;
    AttributeId attribute = no<AttributeId>;
    FunctionId function = no<FunctionId>;
  };

  GraphId add_graph(const Surroundings& around, std::uint32_t depth) {
    queue_.push_back({{}, depth, exists(around.parent) ? queue_[to_index(around.parent)].levels + 1 : 0});
    Graph& graph = index_.graphs.emplace_back();
    graph.parent = around.parent;
    graph.owner = around.owner;
    graph.attribute = around.attribute;
    graph.function = around.function;
    quota_.check(index_.graphs.size(), Quota::graphs);
    return to_id<GraphId>(index_.graphs.size() - 1);
  }

  void scan_body(GraphId id) {
    const Queued queued = queue_[to_index(id)];
    const std::size_t first = index_.nodes.size();
    const bool is_function = id != main_graph && !exists(index_.graphs[id].attribute);
    for (const ByteSpan part : queued.parts) {
      Reader reader{part};
      while (going() && reader.next()) {
        paging_.reached(reader.field());
        if (is_function) {
          scan_function_field(reader, id, queued.depth);
        } else {
          scan_graph_field(reader, id, queued.depth);
        }
      }
      if (part.data() != cut_part_ || !may_be_cut(reader)) screen_.finish(reader, queued.depth);
    }
    index_.graphs[id].nodes = {first, index_.nodes.size()};
    quota_.add_reads(std::exchange(inputs_, 0) + index_.graphs[id].outputs.size(), queued.levels);
  }

  DeclarationId add_declaration(const Reader& reader) {
    quota_.check(locations_.declarations.size() + 1, Quota::declarations);
    return locations_.declarations.add(reader.field().data());
  }

  void scan_graph_field(const Reader& reader, GraphId id, std::uint32_t depth) {
    namespace field = proto::graph;
    const wire::Tag tag = reader.tag();
    if (tag == field::node) return scan_node(reader, id, depth + 1);
    Graph& graph = index_.graphs[id];
    if (tag == field::initializer || tag == field::sparse_initializer) return add_initializer(reader, id, depth + 1);
    screen_.pass_over(reader, field::message, depth);
    if (!going()) return;
    if (tag == field::name) graph.name = reader.text();
    if (tag == field::doc_string) graph.doc = reader.text();
    if (tag == field::input) graph.inputs.push_back(add_declaration(reader));
    if (tag == field::output) graph.outputs.push_back(add_declaration(reader));
    if (tag == field::value_info) graph.inner_values.push_back(add_declaration(reader));
    if (tag == field::metadata_props) graph.metadata.push_back(read_property(reader.bytes()));
    quota_.check(graph.inputs.size() + graph.outputs.size(), Quota::ports);
    if (tag == field::quantization_annotation) graph.quantization.push_back(read_quantization_note(reader.bytes()));
  }

  void add_initializer(const Reader& reader, GraphId graph, std::uint32_t depth) {
    const bool sparse = reader.tag() == proto::graph::sparse_initializer;
    index_.graphs[graph].initializers.push_back(index_.tensors.next_id());
    add_tensor(reader.field(), sparse, {graph, no<NodeId>}, depth, TensorRole::initializer);
    // A long run of small tensors is as dense as nodes are, and stays where it is.
    constexpr std::size_t long_run = 64 << 10;
    const std::size_t size = reader.field().size();
    if (size > 2 * wire::small_payload) small_left_ = long_run + size;
    small_left_ -= std::min(small_left_, size);
    const auto outline = sparse || small_left_ == 0 ? std::nullopt : locations_.outlines.add(reader.bytes());
    if (!outline) return paging_.keep_end_of(reader.field());
    locations_.tensors.back().is_outlined = true;
    locations_.tensors.back().outline = *outline;
    paging_.leave(reader.field());
  }

  void scan_function_field(const Reader& reader, GraphId id, std::uint32_t depth) {
    namespace field = proto::function;
    const wire::Tag tag = reader.tag();
    if (tag == field::node) return scan_node(reader, id, depth + 1);
    Function& function = index_.functions[index_.graphs[id].function];
    if (tag == field::attribute_proto) {
      function.attribute_defaults.push_back(locations_.attributes.next_id());
      return scan_attribute(reader, {id, no<NodeId>}, depth + 1);
    }
    screen_.pass_over(reader, field::message, depth);
    Graph& graph = index_.graphs[id];
    if (tag == field::name) graph.name = function.name = reader.text();
    if (tag == field::domain) function.domain = normal_domain(reader.text());
    if (tag == field::domain) function.has_domain = true;
    if (tag == field::overload) function.overload = reader.text();
    if (tag == field::doc_string) graph.doc = reader.text();
    if (tag == field::input) graph.inputs.push_back(add_declaration(reader));
    if (tag == field::output) graph.outputs.push_back(add_declaration(reader));
    if (tag == field::value_info) graph.inner_values.push_back(add_declaration(reader));
    if (tag == field::attribute) {
      function.attribute_names.push_back(reader.text());
      quota_.add_entries(1);
    }
    if (tag == field::opset_import) function.opsets.push_back(read_opset(reader.bytes()));
    if (tag == field::metadata_props) graph.metadata.push_back(read_property(reader.bytes()));
  }

  [[gnu::flatten]] void scan_node(const Reader& outer, GraphId graph, std::uint32_t depth) {
    namespace field = proto::node;
    paging_.keep_end_of(outer.field());
    const NodeId id = locations_.nodes.add(outer.field().data());
    const std::size_t first_attribute = locations_.attributes.size();
    const std::size_t first_body = queue_.size();
    Operator op;
    std::uint64_t fields = 0;
    std::uint64_t inputs = 0;
    Reader reader{outer.bytes()};
    for (; reader.next(); ++fields) {
      const wire::Tag tag = reader.tag();
      inputs += tag == field::input ? 1 : 0;
      if (tag == field::input || tag == field::output || tag == field::name) continue;
      if (tag == field::op_type) {
        op.name = reader.text();
      } else if (tag == field::attribute) {
        scan_attribute(reader, {graph, id}, depth + 1);
        if (!going()) return;
      } else if (tag == field::domain) {
        op.domain = normal_domain(reader.text());
      } else if (tag == field::overload) {
        op.overload = reader.text();
      } else if (tag == field::metadata_props) {
        screen_.scan_entry(reader.bytes(), depth + 1);
      } else {
        screen_.pass_over(reader, field::message, depth);
      }
    }
    screen_.finish(reader, depth);
    index_.nodes.add({operators_.intern(op), {first_attribute, locations_.attributes.size()}});
    if (queue_.size() > first_body) index_.bodies.emplace_back(id, IdRange<GraphId>{first_body, queue_.size()});
    quota_.add_node(index_.nodes.size(), fields);
    inputs_ += inputs;
  }

  static constexpr std::uint16_t tensor_kinds = bit_of(AttributeKind::tensor) | bit_of(AttributeKind::tensors);
  static constexpr std::uint16_t sparse_kinds =
      bit_of(AttributeKind::sparse_tensor) | bit_of(AttributeKind::sparse_tensors);
  static constexpr std::uint16_t graph_kinds = bit_of(AttributeKind::graph) | bit_of(AttributeKind::graphs);
  static constexpr std::uint16_t indexed_kinds = tensor_kinds | sparse_kinds | graph_kinds;

  void scan_attribute(const Reader& outer, Holder holder, std::uint32_t depth) {
    namespace field = proto::attribute;
    const AttributeId id = locations_.attributes.add({outer.field().data(), 0, 0});
    KindFinder finder;
    Reader reader{outer.bytes()};
    while (reader.next()) {
      finder.see(reader);
      const wire::Tag tag = reader.tag();
      if (tag == field::name || tag == field::type || tag == field::i || tag == field::ints || tag == field::floats)
        continue;
      if ((bit_of(kind_in_field(tag)) & indexed_kinds) == 0) screen_.pass_over(reader, field::message, depth);
    }
    screen_.finish(reader, depth);
    if ((finder.present & indexed_kinds) != 0) index_attribute_value(outer.bytes(), id, finder.kind(), holder, depth);
    quota_.check(locations_.attributes.size(), Quota::attributes);
  }

  /// Gives ids to the tensors or graphs that are the attribute's value.
  [[gnu::noinline]] void index_attribute_value(ByteSpan message, AttributeId id, AttributeKind kind, Holder holder,
                                               std::uint32_t depth) {
    const bool holds_graphs = (bit_of(kind) & graph_kinds) != 0;
    const std::string_view name = holds_graphs ? read_text(message, proto::attribute::name) : "";
    const auto count = [&] { return static_cast<std::uint32_t>(holds_graphs ? queue_.size() : index_.tensors.size()); };
    const auto add = [&](ByteSpan fields) {
      if (!holds_graphs)
        return add_tensor(fields, (bit_of(kind) & sparse_kinds) != 0, holder, depth + 1, TensorRole::attribute);
      add_graph(
          {exists(holder.node) ? holder.graph : no<GraphId>, holder.node, id, index_.graphs[holder.graph].function},
          depth + 1);
      index_.graphs.back().attribute_name = name;
      for_each_occurrence(fields, [&](ByteSpan part) { queue_.back().parts.push_back(part); });
    };
    const bool is_list =
        kind == AttributeKind::tensors || kind == AttributeKind::sparse_tensors || kind == AttributeKind::graphs;
    const std::uint32_t first = count();
    ByteSpan occurrences;
    for (Reader reader{message}; going() && reader.next();) {
      const AttributeKind held = kind_in_field(reader.tag());
      if ((bit_of(held) & indexed_kinds) == 0) continue;
      if (held != kind) {
        screen_.pass_over(reader, proto::attribute::message, depth);
      } else if (is_list) {
        add(reader.field());
      } else {
        occurrences = {occurrences.empty() ? reader.field().data() : occurrences.data(),
                       std::to_address(reader.field().end())};
      }
    }
    if (!occurrences.empty()) add(occurrences);
    locations_.attributes[id].first = first;
    locations_.attributes[id].end = count();
  }

  [[gnu::flatten]] void add_tensor(ByteSpan fields, bool sparse, Holder holder, std::uint32_t depth, TensorRole role) {
    index_.tensors.add({holder.graph, holder.node, role});
    locations_.tensors.add({fields, sparse ? TensorForm::sparse : TensorForm::dense});
    quota_.check(index_.tensors.size(), Quota::tensors);
    std::uint64_t rank = 0;
    if (!sparse) {
      for_each_occurrence(fields, [&](ByteSpan part) { rank += screen_.scan_tensor(part, depth); });
      return quota_.check_rank(rank);
    }

    for (const TensorForm form : {TensorForm::sparse_values, TensorForm::sparse_indices}) {
      index_.tensors.push_back({holder.graph, holder.node, TensorRole::sparse_part});
      locations_.tensors.push_back({fields, form});
    }
    screen_.scan_sparse_tensor(fields, depth);
  }

  const wire::Bytes& file_;
  const OpenOptions& options_;
  Index& index_;
  Locations& locations_;
  PagingHints paging_;
  Quota quota_;
  Screen screen_;
  OperatorTable operators_;
  std::uint64_t inputs_ = 0;    // Of the nodes of the graph that is being scanned.
  std::size_t small_left_ = 0;  // The bytes of small initializers that may still be outlined.
  std::vector<Queued> queue_;   // One entry for each graph.
  const std::byte* cut_part_ = nullptr;
};

}  // namespace

Status build_index(const wire::Bytes& file, const OpenOptions& options, Index& index, Locations& locations) {
  return Indexer{file, options, index, locations}.run();
}

}  // namespace onnxlens::schema::onnx
