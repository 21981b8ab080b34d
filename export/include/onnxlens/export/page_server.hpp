#pragma once

#include <cstdint>
#include <memory>
#include <onnxlens/wire/error.hpp>
#include <string>
#include <string_view>

namespace onnxlens::exporter {

/// Serves one page at `/` and nothing else. It starts no thread: it answers only during `serve`.
class PageServer {
 public:
  /// Port 0 takes any free one. Requests must name `host` or the loopback in their Host header; if
  /// `host` stands for all addresses, any address or this machine's name will do.
  static Result<PageServer> listen(const std::string& host, std::uint16_t port);

  PageServer(PageServer&&) noexcept;
  PageServer& operator=(PageServer&&) = delete;
  PageServer(const PageServer&) = delete;
  PageServer& operator=(const PageServer&) = delete;
  ~PageServer();

  /// "http://127.0.0.1:8080/"
  [[nodiscard]] const std::string& url() const;
  /// Replaces the page. `version` is that of its `PageOptions`: letters, digits and dashes.
  void publish(std::string_view page, std::string_view version);
  /// Waits up to this long for requests, and answers them.
  Status serve(int milliseconds);

 private:
  struct State;

  explicit PageServer(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace onnxlens::exporter
