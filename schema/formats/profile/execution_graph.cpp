// OpenVINO's execution graph: the syntax of an IR, with a time and the fused layers' names on each layer.
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/parse.hpp>

#include "../xml.hpp"
#include "readers.hpp"

namespace onnxlens::schema::profiles {

Result<Profile> read_execution_graph(std::string_view text) {
  pugi::xml_document document;
  if (const Status parsed = xml::parse(text, document); !parsed) return parsed.error();
  Profile profile{ProfileKind::openvino_graph};
  for (const pugi::xml_node layer : document.document_element().child("layers").children("layer")) {
    const pugi::xml_node data = layer.child("data");
    // The GPU plug-in repeats the time of a last layer on its Result. The CPU plug-in's is an "Output" with its own.
    if (!data.attribute("execTimeMcs") || xml::attribute(layer, "type") == "Result") continue;
    const std::string_view time = wire::trimmed(xml::attribute(data, "execTimeMcs"));
    const std::optional<double> microseconds = time == "not_executed" ? 0 : parse_time(time);
    ProfileRow row{layer.attribute("name").value(), layer.attribute("type").value(),
                   data.attribute("primitiveType").value()};
    if (!microseconds)
      return Error{ErrorKind::malformed,
                   concat("layer \"", row.name.substr(0, 200), "\" has \"", time.substr(0, 40), "\" for its time")};
    row.ms = *microseconds / 1000;
    wire::for_each_item(xml::attribute(data, "originalLayersNames"), ',', [&](std::string_view name) {
      if (name != row.name) row.parts.emplace_back(name);
    });
    explain_name(profile.kind, row);
    if (row.inserted) row.parts.clear();
    profile.rows.push_back(std::move(row));
  }
  if (profile.rows.empty()) return not_a_profile("it is XML, but no layer has an execTimeMcs");
  return profile;
}

}  // namespace onnxlens::schema::profiles
