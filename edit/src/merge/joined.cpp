#include "joined.hpp"

#include <algorithm>
#include <onnxlens/schema/onnx_encoding.hpp>
#include <vector>

#include "../draft/name_set.hpp"
#include "../write/fields.hpp"

namespace onnxlens::edit {
namespace {

/// The fields of `a` with this tag, and those of `b` whose key is new.
template <class KeyOf>
Replacement united(std::string_view a, std::string_view b, wire::Tag tag, KeyOf key_of) {
  NameSet keys;
  Replacement fields = only(a, tag, [&](std::string_view entry) { return keys.add(key_of(entry)) || true; });
  fields.fields += only(b, tag, [&](std::string_view entry) { return keys.add(key_of(entry)); }).fields;
  return fields;
}

Replacement appended(std::string_view a, std::string_view b, wire::Tag tag) {
  wire::Writer fields;
  for (const std::string_view message : {a, b})
    for_each_field(message, tag, [&](std::string_view entry) { fields.text(tag, entry); });
  return {tag, fields.take()};
}

std::string_view first_text(std::string_view entry) { return text_field(entry, wire::length_tag(1)); }

/// Sorts the entries into their lists in one pass, since there may be millions.
std::string joined_graph(std::string_view first, std::string_view second) {
  std::vector<Replacement> lists;
  for (const wire::FieldType& field : proto::graph::message.fields) {
    if (field.repeated) lists.push_back({field.tag});
  }
  const auto list_of = [&](wire::Tag tag) { return std::ranges::find(lists, tag, &Replacement::tag); };
  for (const std::string_view graph : {first, second}) {
    for (wire::Reader reader{wire::as_bytes(graph)}; reader.next();) {
      if (const auto list = list_of(reader.tag()); list != lists.end()) list->fields += wire::as_text(reader.field());
    }
  }
  *list_of(proto::graph::metadata_props) = united(first, second, proto::graph::metadata_props, first_text);
  return patched(first, lists);
}

}  // namespace

std::string joined(std::string_view first, std::string_view second) {
  namespace field = proto::model;
  const auto domain_of = [](std::string_view opset) { return schema::onnx::read_opset(wire::as_bytes(opset)).domain; };
  return patched(
      first,
      {enclosed(field::graph, joined_graph(text_field(first, field::graph), text_field(second, field::graph))),
       united(first, second, field::opset_import, domain_of), united(first, second, field::metadata_props, first_text),
       appended(first, second, field::functions), united(first, second, field::configuration, first_text)});
}

}  // namespace onnxlens::edit
