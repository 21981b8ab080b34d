#include <onnxlens/analysis/roles.hpp>

#include "support/models.hpp"

namespace onnxlens::analysis {
namespace {

TEST_CASE("an operator has a role only in a domain that defines it") {
  CHECK(role_of({"", "Conv", ""}) == Role::convolution);
  CHECK(role_of({"com.microsoft", "MatMulNBits", ""}) == Role::matrix_product);
  CHECK(role_of({"my.ops", "Conv", ""}) == Role::other);
  CHECK(role_of({"", "Conv", "", FunctionId{0}}) == Role::call);
}

}  // namespace
}  // namespace onnxlens::analysis
