#include <doctest/doctest.h>

#include <onnxlens/analysis/onnx/signatures.hpp>

// The expected values are those of the standard's Operators.md and Changelog.md.
namespace onnxlens::analysis::onnx {

TEST_CASE("the signature that applies is the newest one at or below the opset") {
  CHECK(find_signature("", "Conv", 10)->since == 1);
  CHECK(find_signature("", "Conv", 17)->since == 11);
  CHECK(find_signature("", "Gelu", 19) == nullptr);
  CHECK(find_signature("com.microsoft", "Gelu", 20) == nullptr);
  CHECK(find_signature("ai.onnx.ml", "ZipMap", 3)->output(0)->types().allows("seq(map(int64,tensor(float)))"));
  CHECK(find_signature("", "Upsample", 10)->deprecated);
  CHECK_FALSE(latest_opset("com.microsoft"));
}

TEST_CASE("a signature gives arity, types and defaults") {
  const Signature& conv = *find_signature("", "Conv", 17);
  CHECK(conv.input(2)->name() == "B");
  CHECK(conv.input(2)->arity == Arity::optional);
  CHECK(conv.input(3) == nullptr);
  CHECK(conv.input(0)->variable == conv.output(0)->variable);
  CHECK(conv.input(0)->types().allows(schema::ElementType::float16));
  CHECK_FALSE(conv.input(0)->types().allows("tensor(int8)"));
  CHECK(conv.attribute("auto_pad")->default_text() == "NOTSET");
  CHECK_FALSE(conv.attribute("pads")->default_value());
  CHECK(find_signature("", "Concat", 13)->allows_input_count(1000));
  CHECK(find_signature("", "Concat", 13)->attribute("axis")->required);
  CHECK_FALSE(find_signature("", "BatchNormalization", 15)->allows_output_count(2));
  CHECK(find_signature("", "Shape", 15)->output(0)->types().only_tensor() == schema::ElementType::int64);
  const auto alpha = find_signature("", "LeakyRelu", 16)->attribute("alpha")->default_value();
  CHECK(alpha.value_or(schema::Attribute{}).number == 0.01F);
}

}  // namespace onnxlens::analysis::onnx
