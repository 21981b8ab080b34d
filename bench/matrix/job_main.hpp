#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>

/// What a job gets. The model may be /dev/stdin.
struct Arguments {
  std::string model;
  std::string other;   ///< A copy of the model.
  std::string weight;  ///< The name of one of its weights.
  std::string tensor;  ///< A tensor in its middle.
};

using Jobs = std::map<std::string, std::function<void(const Arguments&)>>;

/// `PROGRAM JOB MODEL OTHER WEIGHT TENSOR...` runs a job for each four arguments, and prints its seconds on standard
/// error.
inline int run_job(const Jobs& jobs, int count, char** words) {
  if (count % 4 != 2 || !jobs.contains(words[1])) return 2;
  for (int at = 2; at < count; at += 4) {
    const Arguments arguments{words[at], words[at + 1], words[at + 2], words[at + 3]};
    const auto start = std::chrono::steady_clock::now();
    jobs.at(words[1])(arguments);
    std::fflush(stdout);
    std::fprintf(stderr, "%.9f\n", std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count());
  }
  std::_Exit(0);
}
