// measure PROGRAM [ARGUMENT...] runs a program without its output, and prints its exit code, seconds
// and peak resident bytes. A child's peak starts at its parent's size, so the parent must be this small.
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  int status = 0;
  rusage usage{};
  if (posix_spawnp(&child, argv[1], &actions, nullptr, argv + 1, environ) != 0 ||
      wait4(child, &status, 0, &usage) < 0) {
    std::fprintf(stderr, "cannot run %s\n", argv[1]);
    return 1;
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%d %.9f %ld\n", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), elapsed.count(),
              usage.ru_maxrss * 1024);
}
