// openvino_read LIBRARY MODEL reads a model with OpenVINO's C library, whose conda package has no headers.
// It prints the seconds of the reading alone on standard error.
#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

int main(int count, char** arguments) {
  void* const library = count == 3 ? dlopen(arguments[1], RTLD_LAZY) : nullptr;
  if (library == nullptr) return 2;
  const auto create = reinterpret_cast<int (*)(void**)>(dlsym(library, "ov_core_create"));
  const auto read =
      reinterpret_cast<int (*)(void*, const char*, const char*, void**)>(dlsym(library, "ov_core_read_model"));
  void* core = nullptr;
  void* model = nullptr;
  if (create(&core) != 0) return 1;
  const auto start = std::chrono::steady_clock::now();
  if (read(core, arguments[2], nullptr, &model) != 0) return 1;
  std::fprintf(stderr, "%.9f\n", std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count());
  std::_Exit(0);  // Taking the model apart again is no part of the job.
}
