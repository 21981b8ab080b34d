// openvino_read LIBRARY MODEL reads a model with OpenVINO's C library, whose conda package has no headers.
#include <dlfcn.h>

#include <cstdlib>

int main(int count, char** arguments) {
  void* const library = count == 3 ? dlopen(arguments[1], RTLD_LAZY) : nullptr;
  if (library == nullptr) return 2;
  const auto create = reinterpret_cast<int (*)(void**)>(dlsym(library, "ov_core_create"));
  const auto read =
      reinterpret_cast<int (*)(void*, const char*, const char*, void**)>(dlsym(library, "ov_core_read_model"));
  void* core = nullptr;
  void* model = nullptr;
  // Taking the model apart again is no part of the job.
  std::_Exit(create(&core) == 0 && read(core, arguments[2], nullptr, &model) == 0 ? 0 : 1);
}
