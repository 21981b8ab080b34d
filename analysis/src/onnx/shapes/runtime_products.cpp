// The fused and quantized matrix products of com.microsoft.
#include <algorithm>
#include <array>

#include "rules.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

void packed_product(Op& op) {
  if (!op.flag("transB", true)) {
    op.agree(op.dim(0, -1), op.size("N"), "the last size of {} is not N");
    return op.set(0, with_size(op, op.shape(0), -1, op.size("K")));
  }
  op.agree(op.dim(0, -1), op.size("K"), "the last size of {} is not K");
  op.set(0, with_size(op, op.shape(0), -1, op.size("N")));
}

void plain_product(Op& op) { matrix_product(op, op.shape(0), op.shape(1)); }

void fused_product(Op& op) {
  const auto arranged = [&](std::size_t at, std::string_view transposed, std::string_view batch_transposed) {
    Dims dims{op.shape(at)};
    if (dims.size() < 2) return op.shape(at);
    if (op.flag(batch_transposed)) std::rotate(dims.begin(), dims.begin() + 1, dims.end() - 1);
    if (op.flag(transposed)) std::swap(dims[dims.size() - 2], dims.back());
    return op.intern(dims);
  };
  matrix_product(op, arranged(0, "transA", "transBatchA"), arranged(1, "transB", "transBatchB"));
}

void scaled_integer_product(Op& op) {
  op.out().type = op.type(2);
  plain_product(op);
}

void quantized_general_product(Op& op) {
  op.out().type = op.has(8) ? op.type(8) : ElementType::float32;
  general_product(op, 3);
}

void float8_product(Op& op) {
  op.out().type = op.element_type("dtype", ElementType::float32);
  general_product(op, 1);
}

void wide_integer_product(Op& op) {
  const bool is_unsigned = op.type(0) == ElementType::uint16 && op.type(1) == ElementType::uint16;
  op.out().type = is_unsigned ? ElementType::uint32 : ElementType::int32;
  plain_product(op);
}

/// The last output of both is the sum of the input and `skip`.
void gated_projections(Op& op) {
  packed_product(op);
  op.set(1, op.shape(0));
}

void attention_projections(Op& op) {
  op.agree(op.dim(0, -1), op.size("K"), "the last size of {} is not K");
  for (const std::size_t at : {0, 1, 2}) op.set(at, with_size(op, op.shape(0), -1, op.size(at == 0 ? "Nq" : "Nkv")));
  op.set(3, op.shape(0));
}

/// The weight has a row for each feature of the output, and `packed` elements in each of its own.
template <std::int64_t packed>
void block_scaled_product(Op& op) {
  op.agree(op.dim(0, -1), op.dim(1, 1) * packed, "the last size of {} does not fit the weight {}");
  op.set(0, with_size(op, op.shape(0), -1, op.dim(1, 0)));
}

/// The weight is a string of bytes, and its shape another input.
void blob_product(Op& op) {
  op.stand_in(1, op.operand(2));
  plain_product(op);
}

}  // namespace

std::span<const Rule> runtime_product_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"MatMulNBits MatMulBnb4", packed_product, 1, microsoft},
      {"DynamicQuantizeMatMul GemmFastGelu", plain_product, 1, microsoft},
      {"FusedMatMul FusedMatMulActivation SparseToDenseMatMul TransposeMatMul", fused_product, 1, microsoft},
      {"MatMulIntegerToFloat", scaled_integer_product, 1, microsoft},
      {"FusedGemm", [](Op& op) { general_product(op, 1); }, 1, microsoft},
      {"GemmFloat8", float8_product, 1, microsoft},
      {"MatMulInteger16", wide_integer_product, 1, microsoft},
      {"QGemm", quantized_general_product, 1, microsoft},
      {"CDist",
       [](Op& op) {
         op.set(0, {op.dim(0, 0), op.dim(1, 0)});
       },
       1, microsoft},
      {"MatMulNBitsMlp", gated_projections, 1, microsoft},
      {"MatMulNBitsQkv", attention_projections, 1, microsoft},
      {"MatMulBlockQuantizedFp4Weight", block_scaled_product<2>, 1, microsoft},
      {"MatMulBlockQuantizedFp8Weight", block_scaled_product<1>, 1, microsoft},
      {"MatMulFpQ4", blob_product, 1, microsoft},
      {"QOrderedMatMul", [](Op& op) { matrix_product(op, op.shape(0), op.shape(2), 2); }, 1, microsoft},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
