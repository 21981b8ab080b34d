// The least that a job can cost: starting a process, reading its files once, or also writing them safely.
#include <fcntl.h>
#include <unistd.h>

#include <initializer_list>
#include <vector>

#include "job_main.hpp"

namespace {

/// Copies the files to `copy`, unless that is negative.
void pass_over(std::initializer_list<std::string> paths, int copy = -1) {
  std::vector<char> buffer(1 << 17);
  for (const std::string& path : paths) {
    const int file = ::open(path.c_str(), O_RDONLY);
    for (ssize_t count = 0; (count = ::read(file, buffer.data(), buffer.size())) > 0;) {
      if (copy >= 0 && ::write(copy, buffer.data(), static_cast<std::size_t>(count)) != count) std::_Exit(3);
    }
  }
  if (copy >= 0 && ::fsync(copy) != 0) std::_Exit(3);
}

int new_file() { return ::creat("copy.onnx", 0644); }

}  // namespace

int main(int count, char** words) {
  return run_job({{"start", [](const Arguments&) {}},
                  {"read", [](const Arguments& given) { pass_over({given.model}); }},
                  {"read-both",
                   [](const Arguments& given) {
                     pass_over({given.model, given.other});
                   }},
                  {"copy", [](const Arguments& given) { pass_over({given.model}, new_file()); }},
                  {"copy-both",
                   [](const Arguments& given) {
                     pass_over({given.model, given.other}, new_file());
                   }}},
                 count, words);
}
