// draw_model MODEL FILE.svg
#include <iostream>
#include <onnxlens/export/drawing.hpp>
#include <onnxlens/schema/onnx.hpp>

using namespace onnxlens;

static Status draw(const std::string& model_path, const std::string& picture_path) {
  const Result<schema::Model> model = schema::onnx::open(model_path);
  if (!model) return model.error();
  const Result<exporter::Diagram> diagram = exporter::diagram_of(*model);
  if (!diagram) return diagram.error();
  const Result<exporter::Picture> picture = exporter::Picture::make(*diagram, {.format = exporter::PictureFormat::svg});
  if (!picture) return picture.error();
  return save_picture(*model, *picture, picture_path);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const Status drawn = draw(argv[1], argv[2]);
  if (!drawn) std::cerr << drawn.error().message() << '\n';
  return drawn ? 0 : 3;
}
