#include <new>

#include "command.hpp"
#include "console.hpp"
#include "signals.hpp"

int main(int argc, char** argv) {
  using namespace onnxlens;
  cli::handle_signals();
  try {
    return static_cast<int>(cli::dispatch(argc, argv));
  } catch (const std::bad_alloc&) {
    return static_cast<int>(cli::Console{}.fail({ErrorKind::limit, "out of memory"}));
  }
}
