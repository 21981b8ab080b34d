#include <algorithm>
#include <onnxlens/analysis/flow.hpp>
#include <onnxlens/analysis/timing.hpp>
#include <utility>

#include "../distinct.hpp"
#include "../path_back.hpp"
#include "runtime_names.hpp"

namespace onnxlens::analysis {
namespace {

using schema::ProfileKind;
using schema::ProfileRow;

bool multiplies(Role role) { return family_of(role) == Family::convolution || role == Role::matrix_product; }

class ProfileJoin {
 public:
  ProfileJoin(const schema::Model& model, const Costs& costs, Timing& timing)
      : model_(model),
        wiring_(model.wiring()),
        costs_(costs),
        timing_(timing),
        roles_(model),
        flow_(model, roles_),
        names_(model, timing.profile.kind),
        is_claimed_(model.nodes().size()) {}

  Status run() {
    const std::vector<ProfileRow>& rows = timing_.profile.rows;
    std::vector<std::vector<NodeId>> nodes(rows.size());
    for (std::size_t at = 0; at < rows.size(); ++at) nodes[at] = named_nodes(rows[at]);
    // A region holds what no other row names.
    for (std::size_t at = 0; at < rows.size(); ++at) {
      for (const ProfileRow::Region& region : rows[at].regions) add_region(region, nodes[at]);
    }
    timing_.own_ms.resize(model_.nodes().size());
    for (std::size_t at = 0; at < rows.size(); ++at) share(rows[at], nodes[at]);
    add_up_bodies();
    return judge();
  }

 private:
  [[nodiscard]] Role role_in_profile(const ProfileRow& row) const {
    const ProfileKind kind = timing_.profile.kind;
    const bool is_openvino = kind == ProfileKind::openvino_counters || kind == ProfileKind::openvino_graph;
    return role_of({.domain = {},
                    .name = row.op,
                    .overload = {},
                    .format = is_openvino ? schema::openvino_format : schema::onnx_format});
  }

  /// Also counts the name as evidence for or against the profile being this model's.
  SourceNames::Match look_up(std::string_view name, bool counts) {
    const SourceNames::Match match = names_.find(name);
    (match ? names_found_ : names_missed_) += counts ? 1 : 0;
    if (!match && counts && first_missed_.empty()) first_missed_ = name;
    return match;
  }

  std::vector<NodeId> named_nodes(const ProfileRow& row) {
    std::vector<NodeId> nodes;
    for (const std::string& part : row.parts) {
      if (const NodeId node = look_up(part, row.ms > 0).node; exists(node)) nodes.push_back(node);
    }
    const auto is_product = [&](NodeId node) { return multiplies(roles_[node]); };
    // A convolution or product that has taken in the nodes after it may go by the name of the last.
    if (!nodes.empty() && multiplies(role_in_profile(row)) && std::ranges::none_of(nodes, is_product)) {
      const auto is_free = [&](NodeId node) { return !is_claimed_[node]; };
      for (const NodeId node : path_back(wiring_, flow_, nodes.back(), is_free, is_product)) nodes.push_back(node);
    }
    for (const NodeId node : nodes) is_claimed_[node] = true;
    return nodes;
  }

  /// The unclaimed nodes that lead to the region's last node and do not stand before its first.
  void add_region(const ProfileRow::Region& region, std::vector<NodeId>& nodes) {
    const SourceNames::Match first = region.first.empty() ? SourceNames::Match{} : look_up(region.first, true);
    const NodeId last = look_up(region.last, true).node;
    if (!exists(last)) return;
    // A region often starts at a constant, which says nothing of where its work starts.
    const NodeId lowest =
        exists(first.node) && flow_.is_data(wiring_.output(first.node)) ? std::min(first.node, last) : NodeId{0};
    const auto claim = [&](NodeId node) {
      if (!exists(node) || node < lowest || is_claimed_[node]) return;
      is_claimed_[node] = true;
      nodes.push_back(node);
    };
    std::size_t at = nodes.size();
    claim(last);
    if (at == nodes.size()) return nodes.push_back(last);
    for (claim(first.node); at < nodes.size(); ++at) {
      wiring_.for_each_read(
          nodes[at], [&](ValueId value) { claim(flow_.is_data(value) ? wiring_.value(value).producer : no<NodeId>); });
    }
  }

  void share(const ProfileRow& row, std::vector<NodeId>& nodes) {
    make_distinct(nodes);
    const auto macs = [&](NodeId node) { return static_cast<double>(costs_.nodes[node].macs); };
    double all_macs = 0;
    for (const NodeId node : nodes) all_macs += macs(node);
    for (const NodeId node : nodes) {
      timing_.own_ms[node] += row.ms * (all_macs > 0 ? macs(node) / all_macs : 1 / static_cast<double>(nodes.size()));
      timing_.nodes_of_rows.push_back(node);
    }
    timing_.nodes_of_rows.close();
    timing_.total_ms += row.ms;
    (!nodes.empty() ? timing_.matched_ms : row.inserted ? timing_.inserted_ms : timing_.unmatched_ms) += row.ms;
  }

  void add_up_bodies() {
    timing_.ms = timing_.own_ms;
    for (std::size_t at = model_.graphs().size(); at-- > 1;) {
      const schema::Graph& body = model_.graph(to_id<GraphId>(at));
      if (!exists(body.owner)) continue;
      for (const NodeId node : body.nodes) timing_.ms[body.owner] += timing_.ms[node];
    }
  }

  /// Models of one family share many names, so both sides must be covered.
  [[nodiscard]] Status judge() const {
    const auto foreign = [](const std::string& evidence) {
      return Error{ErrorKind::usage, "the profile is of another model: " + evidence};
    };
    if (timing_.total_ms <= 0)
      return Error{ErrorKind::usage,
                   "the profile holds no time; turn the performance counters on, and run the model before saving it"};
    if (names_found_ < 2 * names_missed_)
      return foreign(concat(names_missed_, " of its ", names_found_ + names_missed_,
                            " names are not in this one, such as \"", first_missed_.substr(0, 100), '"'));
    if (names_found_ == 0) return Error{ErrorKind::usage, "the profile names no node of the model"};
    std::size_t products = 0;
    std::size_t untimed = 0;
    for (const NodeId node : model_.graph().nodes) {
      if (!multiplies(roles_[node]) || !flow_.is_data(wiring_.output(node))) continue;
      ++products;
      untimed += is_claimed_[node] ? 0 : 1;
    }
    // Rows that match nothing may hold the missing nodes, unless they take next to no time.
    if (3 * untimed > products && timing_.unmatched_ms < 0.02 * timing_.total_ms)
      return foreign(
          concat("it has no time for ", untimed, " of this one's ", products, " convolutions and matrix products"));
    return done;
  }

  const schema::Model& model_;
  const schema::Wiring& wiring_;
  const Costs& costs_;
  Timing& timing_;
  Roles roles_;
  Flow flow_;
  RuntimeNames names_;
  IdVector<NodeId, bool> is_claimed_;
  std::size_t names_found_ = 0;
  std::size_t names_missed_ = 0;
  std::string_view first_missed_;
};

}  // namespace

Result<Timing> join_profile(const schema::Model& model, const Costs& costs, schema::Profile profile) {
  Timing timing;
  timing.profile = std::move(profile);
  if (const Status joined = ProfileJoin{model, costs, timing}.run(); !joined) return joined.error();
  return timing;
}

}  // namespace onnxlens::analysis
