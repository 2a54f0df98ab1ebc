#include "daemon/browser/proxy.hpp"

#include <array>
#include <thread>

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/browser/access.hpp"
#include "daemon/browser/dialling.hpp"
#include "protocol/net/workers.hpp"
#include "protocol/types/error.hpp"

namespace tenon::browser {
namespace {

using namespace std::string_view_literals;

constexpr long most_connections = 128;

struct Service {
  std::shared_ptr<Access> access;
  Fd listener;
  sockaddr_in address{};
  Fd ended;
};

// Chromium has no password for SOCKS, so the kernel is asked whose the other end is.
bool is_this_users(const sockaddr_in& client, const sockaddr_in& server) {
  struct Question {
    nlmsghdr header;
    inet_diag_req_v2 about;
  };
  const Question question{
      {.nlmsg_len = sizeof(Question), .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
      {.sdiag_family = AF_INET,
       .sdiag_protocol = IPPROTO_TCP,
       .idiag_states = ~0U,
       .id = {client.sin_port,
              server.sin_port,
              {client.sin_addr.s_addr},
              {server.sin_addr.s_addr},
              0,
              {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
  struct {
    nlmsghdr header;
    inet_diag_msg socket;
  } answer{};
  const Fd kernel(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  return ::send(kernel.get(), &question, sizeof question, 0) > 0 &&
         ::recv(kernel.get(), &answer, sizeof answer, 0) > 0 && answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY &&
         answer.socket.idiag_state == TCP_ESTABLISHED && answer.socket.idiag_uid == ::geteuid();
}

// Chromium offers one way to sign in, which is none, and gives every host as a name. Empty if the client does not.
Place requested_place(const Fd& client) {
  if (receive(client, 3) != "\5\1\0"sv || !write_all(client.get(), "\5\0"sv)) return {};
  const std::string request = receive(client, 5);
  if (!request.starts_with("\5\1\0\3"sv)) return {};
  const std::string host = receive(client, static_cast<unsigned char>(request[4])), port = receive(client, 2);
  if (port.empty() || host.find('\0') != std::string::npos) return {};
  return {host, static_cast<unsigned char>(port[0]) << 8 | static_cast<unsigned char>(port[1])};
}

// Until either side is done, the proxy ends or a rule comes to deny the host.
void carry(const Service& service, const std::string& host, const std::array<int, 2>& ends) {
  std::array<std::string, 2> for_end;
  std::array<char, 65'536> buffer;
  for (const int end : ends) {
    constexpr int on = 1;
    ::setsockopt(end, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }
  while (true) {
    std::array<pollfd, 3> waits{{{}, {}, {service.ended.get(), POLLIN}}};
    for (const int n : {0, 1})  // One for each direction.
      waits[n] = for_end[1 - n].empty() ? pollfd{ends[n], POLLIN} : pollfd{ends[1 - n], POLLOUT};
    ::poll(waits.data(), waits.size(), -1);
    if (waits[2].revents != 0 || service.access->is_denied(host)) return;
    for (const int n : {0, 1}) {
      if (waits[n].revents == 0) continue;
      std::string& bytes = for_end[1 - n];
      if (bytes.empty()) {
        const ssize_t count = ::recv(ends[n], buffer.data(), buffer.size(), 0);
        if (count <= 0) return;
        bytes.assign(buffer.data(), count);
      }
      const ssize_t sent = ::send(ends[1 - n], bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (sent < 0 && errno != EAGAIN) return;
      bytes.erase(0, std::max<ssize_t>(sent, 0));
    }
  }
}

void serve_client(const Service& service, const Fd& client) {
  const Place place = requested_place(client);
  if (place.host.empty()) return;
  const Fd server = service.access->connect(place);
  const std::string_view answer = server ? "\5\0\0\1\0\0\0\0\0\0"sv : "\5\5\0\1\0\0\0\0\0\0"sv;
  if (write_all(client.get(), answer) && server) carry(service, place.host, {client.get(), server.get()});
}

void accept_clients(const std::shared_ptr<const Service>& service) {
  while (true) {
    std::array<pollfd, 2> waits{{{service->listener.get(), POLLIN}, {service->ended.get(), POLLIN}}};
    ::poll(waits.data(), waits.size(), -1);
    if (waits[1].revents != 0) return;
    sockaddr_in from{};
    socklen_t size = sizeof from;
    const auto client = std::make_shared<Fd>(
        ::accept4(service->listener.get(), reinterpret_cast<sockaddr*>(&from), &size, SOCK_CLOEXEC));
    if (!*client) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));  // Out of descriptors, most likely.
    } else if (service.use_count() <= most_connections && is_this_users(from, service->address)) {
      net::run_on_worker([service, client] { serve_client(*service, *client); });
    }
  }
}

}  // namespace

Proxy::Proxy(std::shared_ptr<Access> access) {
  Pipe life;
  Service service{std::move(access),
                  Fd(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)),
                  {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}},
                  std::move(life.read)};
  auto* address = reinterpret_cast<sockaddr*>(&service.address);
  socklen_t size = sizeof service.address;
  const int listener = service.listener.get();
  if (::bind(listener, address, size) != 0 || ::listen(listener, SOMAXCONN) != 0 ||
      ::getsockname(listener, address, &size) != 0) {
    throw_errno("cannot open the browser's proxy on loopback");
  }
  port_ = ntohs(service.address.sin_port);
  life_ = std::move(life.write);
  net::run_on_worker([shared = std::make_shared<const Service>(std::move(service))] { accept_clients(shared); });
}

}  // namespace tenon::browser
