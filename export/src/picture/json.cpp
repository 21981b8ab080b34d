#include <array>
#include <onnxlens/export/json.hpp>

#include "formats.hpp"

namespace onnxlens::exporter::picture {
namespace {

constexpr std::array<std::string_view, 6> box_kinds{"op", "block", "frame", "input", "output", "junction"};
constexpr std::array<std::string_view, 4> edge_kinds{"plain", "main", "side", "unseen"};

class DiagramJson {
 public:
  DiagramJson(const Picture& picture, const schema::Model& model, Output& output)
      : diagram_(picture.diagram()),
        layout_(picture.layout()),
        model_(model),
        stamp_(stamp_of(picture)),
        json_(output) {}

  void write() {
    json_.object([&] {
      json_.field("title", diagram_.title);
      if (!stamp_.empty()) json_.field("stamp", stamp_);
      write_number("width", layout_.size.width);
      write_number("height", layout_.size.height);
      write_nodes("hidden", diagram_.hidden);
      if (diagram_.time) write_time(*diagram_.time);
      json_.key("boxes").array([&] {
        for (const BoxId id : diagram_.boxes.ids()) json_.object([&] { write_box(id); });
      });
      json_.key("edges").array([&] {
        for (std::size_t at = 0; at < diagram_.edges.size(); ++at)
          json_.object([&] { write_edge(diagram_.edges[at], layout_.routes[at]); });
      });
    });
  }

 private:
  /// To a hundredth, and without a fraction if it is whole.
  void write_number(double number) {
    const double rounded = std::round(number * 100) / 100;
    const bool whole = rounded == std::floor(rounded) && std::abs(rounded) < 0x1p53;
    whole ? json_.value(static_cast<std::int64_t>(rounded)) : json_.value(rounded);
  }

  void write_number(std::string_view name, double number) {
    json_.key(name);
    write_number(number);
  }

  void write_time(const DiagramTime& time) {
    json_.key("profile").object([&] {
      json_.field("total_ms", time.total_ms);
      json_.field("hidden_ms", time.hidden_ms);
      json_.field("inserted_ms", time.inserted_ms);
      json_.field("unmatched_ms", time.unmatched_ms);
    });
  }

  void write_nodes(std::string_view name, const std::vector<NodeId>& nodes) {
    json_.key(name).array([&] {
      for (const NodeId node : nodes) json_.node(model_, node);
    });
  }

  void write_box(BoxId id) {
    const Box& box = diagram_.boxes[id];
    json_.field("id", name_of(diagram_, id));
    json_.field("kind", box_kinds[static_cast<std::size_t>(box.kind)]);
    json_.field("label", box.label);
    json_.key("lines").values(box.lines);
    if (!box.mark.empty()) json_.field("mark", box.mark);
    if (box.highlighted) json_.field("highlighted", true);
    json_.field("parent", exists(box.parent) ? std::optional{name_of(diagram_, box.parent)} : std::nullopt);
    json_.field("repeat", box.repeat);
    write_nodes("nodes", box.nodes);
    if (box.kind == BoxKind::input || box.kind == BoxKind::output) json_.key("tensors").values(box.tensors);
    if (box.parameters > 0) write_number("parameters", box.parameters);
    if (box.macs > 0) write_number("macs", box.macs);
    if (box.time_ms > 0) json_.field("time_ms", box.time_ms);
    const Rect& rect = layout_.boxes[id];
    write_number("x", rect.x);
    write_number("y", rect.y);
    write_number("width", rect.width);
    write_number("height", rect.height);
  }

  void write_edge(const Edge& edge, const Route& route) {
    json_.field("from", name_of(diagram_, edge.from));
    json_.field("to", name_of(diagram_, edge.to));
    json_.field("kind", edge_kinds[static_cast<std::size_t>(edge.kind)]);
    json_.field("label", edge.label);
    json_.key("points").array([&] {
      for (const Point& point : route.points) {
        json_.array([&] {
          write_number(point.x);
          write_number(point.y);
        });
      }
    });
  }

  const Diagram& diagram_;
  const Layout& layout_;
  const schema::Model& model_;
  std::string stamp_;
  JsonWriter json_;
};

}  // namespace

void write_json(const Picture& picture, const schema::Model& model, Output& output) {
  DiagramJson{picture, model, output}.write();
}

}  // namespace onnxlens::exporter::picture
