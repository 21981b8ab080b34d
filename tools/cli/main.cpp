#include "command.hpp"
#include "console.hpp"
#include "signals.hpp"

int main(int argc, char** argv) {
  using namespace onnxlens::cli;
  handle_signals();
  return static_cast<int>(reporting_no_memory([&] { return dispatch(argc, argv); }));
}
