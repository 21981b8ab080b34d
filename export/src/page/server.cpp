#include <microhttpd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <onnxlens/export/page_server.hpp>
#include <onnxlens/wire/os.hpp>
#include <onnxlens/wire/words.hpp>
#include <vector>

#include "../picture/library.hpp"

namespace onnxlens::exporter {
namespace viewer {
namespace {

class Microhttpd : public picture::Library {
 public:
  Microhttpd() : Library(ONNXLENS_LIBRARY_PATH) {}

  ONNXLENS_IMPORT(MHD_start_daemon);
  ONNXLENS_IMPORT(MHD_stop_daemon);
  ONNXLENS_IMPORT(MHD_get_daemon_info);
  ONNXLENS_IMPORT(MHD_run_wait);
  ONNXLENS_IMPORT(MHD_lookup_connection_value);
  ONNXLENS_IMPORT(MHD_create_response_from_buffer);
  ONNXLENS_IMPORT(MHD_add_response_header);
  ONNXLENS_IMPORT(MHD_queue_response);
  ONNXLENS_IMPORT(MHD_destroy_response);
};

const Microhttpd& http() {
  static const Microhttpd library;
  return library;
}

using Response = std::unique_ptr<MHD_Response, void (*)(MHD_Response*)>;

Response make_response(std::string body, const char* type) {
  Response response{http().MHD_create_response_from_buffer(body.size(), body.data(), MHD_RESPMEM_MUST_COPY),
                    http().MHD_destroy_response};
  http().MHD_add_response_header(response.get(), "Content-Type", type);
  http().MHD_add_response_header(response.get(), "Cache-Control", "no-store");
  http().MHD_add_response_header(response.get(), "X-Content-Type-Options", "nosniff");
  return response;
}

/// Without its port, which a tunnel changes, and without the brackets of an IPv6 address.
std::string name_in_header(std::string_view header) {
  const bool is_bracketed = header.starts_with('[');
  return std::string{is_bracketed ? header.substr(1, header.find(']') - 1) : header.substr(0, header.find(':'))};
}

}  // namespace
}  // namespace viewer

using viewer::http;

struct PageServer::State {
  std::vector<std::string> names{"localhost", "127.0.0.1", "::1"};
  bool takes_any_address = false;
  std::string url;
  viewer::Response page = viewer::make_response("", "text/plain");
  std::unique_ptr<MHD_Daemon, void (*)(MHD_Daemon*)> daemon{nullptr, http().MHD_stop_daemon};

  /// A web site can point a name of its own at this machine, and could then read the page.
  [[nodiscard]] bool is_own_host(const char* header) const {
    const std::string name = viewer::name_in_header(header == nullptr ? "" : header);
    return (takes_any_address && wire::os::is_ip_address(name)) ||
           std::ranges::any_of(names, [&](const std::string& own) { return lower_case(own) == lower_case(name); });
  }

  static MHD_Result answer(void* state, MHD_Connection* connection, const char* path, const char* method,
                           const char* /*version*/, const char* /*body*/, std::size_t* /*size*/, void** /*request*/) {
    const State& self = *static_cast<State*>(state);
    const auto refuse = [&](unsigned status, const char* reason) {
      return http().MHD_queue_response(connection, status, viewer::make_response(reason, "text/plain").get());
    };
    if (!self.is_own_host(http().MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host")))
      return refuse(MHD_HTTP_FORBIDDEN, "This server goes by another name. See --host.\n");
    if (std::string_view{path} != "/") return refuse(MHD_HTTP_NOT_FOUND, "There is only the page at /.\n");
    if (std::string_view{method} != "GET" && std::string_view{method} != "HEAD")
      return refuse(MHD_HTTP_NOT_IMPLEMENTED, "The page can only be read.\n");
    return http().MHD_queue_response(connection, MHD_HTTP_OK, self.page.get());
  }
};

PageServer::PageServer(std::unique_ptr<State> state) : state_(std::move(state)) {}
PageServer::PageServer(PageServer&&) noexcept = default;
PageServer::~PageServer() = default;

Result<PageServer> PageServer::listen(const std::string& host, std::uint16_t port) {
  if (const Status loaded = http().status("libmicrohttpd", "--port needs it (libmicrohttpd12 on Debian and Ubuntu)");
      !loaded)
    return loaded.error();
  const auto failure = [&](std::string_view reason) {
    return Error{ErrorKind::io, concat("cannot listen on ", host, " port ", port, ": ", reason)};
  };
  const Result<wire::os::SocketAddress> address = wire::os::socket_address(host, port);
  if (!address) return failure(address.error().cause);

  auto state = std::make_unique<State>();
  constexpr unsigned idle_seconds = 60;
  state->daemon.reset(http().MHD_start_daemon(MHD_USE_AUTO | (address->is_ipv6 ? MHD_USE_IPv6 : MHD_NO_FLAG), port,
                                              nullptr, nullptr, State::answer, state.get(), MHD_OPTION_SOCK_ADDR,
                                              address->bytes.data(), MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
                                              MHD_OPTION_END));
  if (!state->daemon) return failure(std::strerror(errno));

  state->takes_any_address = host == "0.0.0.0" || host == "::";
  const std::string& name = state->names.emplace_back(state->takes_any_address ? wire::os::machine_name() : host);
  state->url = concat("http://", name.find(':') == std::string::npos ? name : concat('[', name, ']'), ':',
                      http().MHD_get_daemon_info(state->daemon.get(), MHD_DAEMON_INFO_BIND_PORT)->port, '/');
  return PageServer{std::move(state)};
}

const std::string& PageServer::url() const { return state_->url; }

void PageServer::publish(std::string_view page, std::string_view version) {
  state_->page = viewer::make_response(std::string{page}, "text/html; charset=utf-8");
  http().MHD_add_response_header(state_->page.get(), "ETag", concat('"', version, '"').c_str());
}

Status PageServer::serve(int milliseconds) {
  if (http().MHD_run_wait(state_->daemon.get(), milliseconds) == MHD_YES) return done;
  return Error{ErrorKind::io, concat("cannot serve: ", std::strerror(errno))};
}

}  // namespace onnxlens::exporter
