#pragma once

#include <array>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/id_table.hpp>
#include <onnxlens/wire/parse.hpp>

#include "tables.hpp"

namespace onnxlens::schema::openvino {

/// -1 if the attribute is absent or is not an id.
inline std::int64_t id_in(pugi::xml_node element, const char* name) {
  return std::max<std::int64_t>(wire::parse_number<std::int64_t>(xml::attribute(element, name)).value_or(-1), -1);
}

/// The layers and ports of one graph by the numbers that the file gives them.
class FileIds {
 public:
  enum class Side : std::uint8_t { layer, input, output };

  /// False if the id is taken.
  bool add(Side side, std::int64_t layer, std::int64_t port, std::uint32_t index) {
    const Key key{static_cast<std::int64_t>(side), layer, port};
    std::uint32_t& at = table_.claim(hash(key), [&](std::uint32_t other) { return entries_[other].key == key; });
    if (at != wire::IdTable::absent) return false;
    at = static_cast<std::uint32_t>(entries_.size());
    entries_.push_back({key, index});
    return true;
  }

  [[nodiscard]] LayerId layer(std::int64_t id) const { return LayerId{find(Side::layer, id, 0)}; }
  [[nodiscard]] PortId port(Side side, std::int64_t layer, std::int64_t id) const {
    return PortId{find(side, layer, id)};
  }

 private:
  using Key = std::array<std::int64_t, 3>;
  struct Entry {
    Key key;
    std::uint32_t index;
  };

  [[nodiscard]] std::uint64_t hash(const Key& key) const {
    return wire::hash_mix(wire::hash_mix(seed_ + key[0], key[1]), key[2]);
  }

  [[nodiscard]] std::uint32_t find(Side side, std::int64_t layer, std::int64_t port) const {
    const Key key{static_cast<std::int64_t>(side), layer, port};
    const std::uint32_t at = table_.find(hash(key), [&](std::uint32_t other) { return entries_[other].key == key; });
    return at == wire::IdTable::absent || layer < 0 || port < 0 ? wire::IdTable::absent : entries_[at].index;
  }

  std::uint64_t seed_ = wire::table_seed();
  wire::IdTable table_;
  std::vector<Entry> entries_;
};

/// Reads the port map and back edges that `holder` has for one of its bodies, whose layers are `ids`.
BodyLinks link_body(Tables& tables, const Layer& holder, pugi::xml_node port_map, const FileIds& ids,
                    std::size_t inputs);

}  // namespace onnxlens::schema::openvino
