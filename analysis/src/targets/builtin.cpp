// The operator lists that come with onnxlens, and the choice between those and a file.
#include <array>
#include <onnxlens/analysis/target.hpp>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/file.hpp>
#include <onnxlens/wire/stream.hpp>
#include <onnxlens/wire/words.hpp>

#include "opsets.hpp"

namespace onnxlens::analysis {
namespace targets {
namespace {

struct Builtin {
  std::string_view key;
  std::string_view name;
  std::string_view source;
};

constexpr std::array builtins{
    Builtin{"tensorrt", "TensorRT",
            "the list of TensorRT 11.0 (onnx/onnx-tensorrt, docs/operators.md); plug-ins can add operators"},
    Builtin{"openvino", "OpenVINO",
            "the list of OpenVINO's ONNX frontend at commit 03398be (openvinotoolkit/openvino, supported_ops.md), "
            "which says what can be imported, not what a device runs"},
    Builtin{"rknn", "RKNN",
            "the list of RKNN-Toolkit2 2.3.2 (airockchip/rknn-toolkit2, RKNNToolKit2_OP_Support), which is for opset "
            "19; its compiler has further limits"},
    Builtin{"ort-webgpu", "ONNX Runtime WebGPU",
            "the list of onnxruntime-web 1.31.1 (microsoft/onnxruntime, webgpu-operators.md); other operators may "
            "fall back to the CPU"},
    Builtin{"ort-webnn", "ONNX Runtime WebNN",
            "the list of onnxruntime-web 1.31.1 (microsoft/onnxruntime, webnn-operators.md); other operators may "
            "fall back to the CPU"},
    Builtin{"ort-webgl", "ONNX Runtime WebGL",
            "the list of onnxruntime-web 1.31.1 (microsoft/onnxruntime, webgl-operators.md), for its legacy backend"},
};

struct Row {
  std::string_view target;
  Support support;
  std::string_view opsets;
  std::string_view operators;  // Separated by spaces.
};

#include "lists.inc"

Target builtin_target(const Builtin& builtin) {
  Target target;
  target.name = builtin.name;
  target.source = builtin.source;
  target.is_builtin = true;
  for (const Row& row : rows) {
    if (row.target != builtin.key) continue;
    const TargetEntry entry{row.support, parse_opsets(row.opsets).value()};
    for (const std::string_view op : words_in(row.operators, " ")) target.add(op, entry);
  }
  return target;
}

/// Stops at a size that no list has, so that a model or device given by mistake is refused at once.
Result<std::string> read_list(const wire::File& file) {
  constexpr std::size_t most = 4 << 20;
  std::string text;
  const Status filled = wire::fill_to(text, most + 1, [&](std::span<std::byte> into) { return file.read(into); });
  if (!filled) return filled.error();
  if (text.size() <= most) return text;
  return Error{ErrorKind::usage, "is larger than 4 MiB, so it is not a list of operators"};
}

}  // namespace
}  // namespace targets

std::vector<std::string_view> builtin_target_names() {
  std::vector<std::string_view> names;
  for (const targets::Builtin& builtin : targets::builtins) names.push_back(builtin.key);
  return names;
}

Result<Target> load_target(const std::string& name_or_path) {
  for (const targets::Builtin& builtin : targets::builtins) {
    if (builtin.key == lower_case(name_or_path)) return targets::builtin_target(builtin);
  }
  const Result<wire::File> file = wire::File::open(name_or_path);
  if (!file && name_or_path.find_first_of("./") == std::string::npos)
    return Error{ErrorKind::usage, concat("is neither a file nor one of ", join(builtin_target_names(), ", "))};
  const Result<std::string> text = file ? targets::read_list(*file) : file.error();
  return text ? parse_target(*text, name_or_path) : text.error();
}

}  // namespace onnxlens::analysis
