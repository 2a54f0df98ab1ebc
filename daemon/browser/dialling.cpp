#include "daemon/browser/dialling.hpp"

#include <array>
#include <memory>

#include <fmt/format.h>
#include <netdb.h>
#include <sys/socket.h>

#include "protocol/net/reach.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::browser {
namespace {

constexpr timeval socket_patience{.tv_sec = 10};

std::shared_ptr<addrinfo> look_up(const std::string& host, int port, int flags) {
  const addrinfo hints{.ai_flags = flags, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) return nullptr;
  return {found, ::freeaddrinfo};
}

}  // namespace

std::vector<std::string> addresses_of(const std::string& host) {
  // No resolver has a say in where these lead.
  if (host.find("localhost") != npos && net::reach_of(host) == net::Reach::loopback) return {"127.0.0.1", "::1"};
  std::vector<std::string> addresses;
  const std::shared_ptr<addrinfo> found = look_up(host, 0, 0);
  for (const addrinfo* each = found.get(); each != nullptr; each = each->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    if (::getnameinfo(each->ai_addr, each->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) == 0)
      addresses.emplace_back(text.data());
  }
  return addresses;
}

Fd dial(const std::string& address, int port, const std::function<Fd(int)>& make_socket) {
  const std::shared_ptr<addrinfo> to = look_up(address, port, AI_NUMERICHOST);
  if (!to) return {};
  Fd socket = make_socket ? make_socket(to->ai_family) : Fd(::socket(to->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket) return {};
  ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &socket_patience, sizeof socket_patience);
  if (::connect(socket.get(), to->ai_addr, to->ai_addrlen) == 0) return socket;
  if (errno == EINPROGRESS) errno = ETIMEDOUT;
  return {};
}

Fd tunnel(const net::Address& proxy, const std::string& authority) {
  for (const std::string& address : addresses_of(proxy.host)) {
    Fd socket = dial(address, std::stoi(proxy.port));
    const std::string login =
        proxy.credentials.empty() ? "" : "Proxy-Authorization: Basic " + to_base64(proxy.credentials) + "\r\n";
    if (!socket ||
        !write_all(socket.get(), fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n{1}\r\n", authority, login)))
      continue;
    std::string answer;
    while (!answer.ends_with("\r\n\r\n") && answer.size() < 16'000) {
      const std::string next = receive(socket, 1);
      if (next.empty()) break;
      answer += next;
    }
    if (answer.find(" 200") == std::string_view("HTTP/1.1").size()) return socket;
    throw Error(
        fmt::format("the proxy {} answered \"{}\"", proxy.authority, summary(answer.substr(0, answer.find('\r')), 80)));
  }
  throw Error(fmt::format("the proxy {} cannot be reached", proxy.authority));
}

std::string receive(const Fd& socket, std::size_t bytes) {
  ::setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &socket_patience, sizeof socket_patience);
  std::string text(bytes, '\0');
  return bytes > 0 && ::recv(socket.get(), text.data(), bytes, MSG_WAITALL) == std::ssize(text) ? text : "";
}

}  // namespace tenon::browser
