#pragma once

#include <cmath>
#include <onnxlens/export/picture.hpp>
#include <onnxlens/export/stamp.hpp>
#include <string>

namespace onnxlens::exporter::picture {

inline constexpr double pixels_per_point = 2;

void write_svg(const Picture& picture, Output& output);
Status write_png(const Picture& picture, Output& output);
Status write_pdf(const Picture& picture, Output& output);
void write_dot(const Picture& picture, Output& output);
void write_mermaid(const Picture& picture, Output& output);
void write_json(const Picture& picture, const schema::Model& model, Output& output);

std::string stamp_for(std::uint64_t hash);

/// The size of a PNG.
inline Size pixels_of(Size size, double scale) {
  return {std::ceil(size.width * scale * pixels_per_point), std::ceil(size.height * scale * pixels_per_point)};
}

/// The name of a box in every format: "b7", or "f1" for a frame.
inline std::string name_of(const Diagram& diagram, BoxId box) {
  return concat(diagram.boxes[box].kind == BoxKind::frame ? 'f' : 'b', to_index(box));
}

/// Calls `open` and `close` around what each frame holds, and `leaf` for each other box.
template <class Open, class Leaf, class Close>
void for_each_nested(const Diagram& diagram, Open open, Leaf leaf, Close close) {
  IdVector<BoxId, BoxId> first_child(diagram.boxes.size(), no<BoxId>);
  IdVector<BoxId, BoxId> next_sibling(diagram.boxes.size());
  BoxId box = no<BoxId>;
  for (std::size_t at = diagram.boxes.size(); at-- > 0;) {
    const BoxId id = to_id<BoxId>(at);
    const BoxId parent = diagram.boxes[id].parent;
    next_sibling[id] = std::exchange(exists(parent) ? first_child[parent] : box, id);
  }
  while (exists(box)) {
    for (; exists(first_child[box]); box = first_child[box]) open(box);
    leaf(box);
    while (!exists(next_sibling[box]) && exists(diagram.boxes[box].parent)) close(box = diagram.boxes[box].parent);
    box = next_sibling[box];
  }
}

}  // namespace onnxlens::exporter::picture
