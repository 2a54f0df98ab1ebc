#include "clients/cli/client.hpp"

#include <array>

#include <sys/socket.h>

#include "clients/cli/launch.hpp"
#include "clients/cli/place.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/version.hpp"

namespace tenon::cli {

std::string hello() {
  method::Hello hello = method::Hello::of_this_process();
  hello.version = version();
  hello.daemon = to_utf8(daemon_program());
  return rpc::notification(method::Hello::name, to_json(hello));
}

void throw_daemon_gone() {
  throw Error("lost the connection to the daemon. Sessions are saved: `tenon run --continue` goes on.");
}

// Its answer is not waited for: if it fails, so does the next request.
static std::string handshake(bool attended) {
  method::Initialize initialize{2, {{"name", "tenon"}, {"version", version()}}, json::object()};
  if (attended) initialize.capabilities = parse_json(R"({"elicitation": {"form": {}}})");
  return rpc::request(0, method::Initialize::name, to_json(initialize));
}

Client Client::open(const Home& home, bool attended) {
  if (auto tunnel = open_tunnel()) return through(std::move(tunnel), attended);
  Client client(connect_or_start(home));
  client.send(hello() + handshake(attended));
  return client;
}

// The other end says hello, with its own environment.
Client Client::through(std::shared_ptr<Tunnel> tunnel, bool attended) {
  Client client(std::move(tunnel->socket));
  client.tunnel_ = std::move(tunnel);
  client.send(handshake(attended));
  return client;
}

void Client::send(std::string_view frames) {
  if (write_all(fd(), frames)) return;
  do {
    while (next_frame()) {
    }  // Throws the daemon's reason, if it gave one.
  } while (receive());
  throw_daemon_gone();
}

bool Client::receive() {
  std::array<char, 65'536> buffer;
  const ssize_t count = ::recv(fd(), buffer.data(), buffer.size(), 0);
  if (count > 0) frames_.feed(std::string_view(buffer.data(), count));
  return count > 0 || (count < 0 && errno == EINTR);
}

std::optional<rpc::Message> Client::next() {
  if (set_aside_.empty()) return next_frame();
  rpc::Message message = std::move(set_aside_.front());
  set_aside_.pop_front();
  return message;
}

std::optional<rpc::Message> Client::next_frame() {
  const auto frame = frames_.next();
  if (!frame) return std::nullopt;
  rpc::Message message = rpc::parse_message(frame->text);
  if (message.error && message.id == json::value()) throw rpc::RpcError(*message.error);  // It could not read us.
  return message;
}

json::value Client::result_of(std::int64_t id) {
  do {
    while (std::optional<rpc::Message> message = next_frame()) {
      if (!message->id && on_notification) {
        on_notification(*message);
      } else if (!message->method.empty()) {
        set_aside_.push_back(std::move(*message));
      } else if (message->id == json::value(id)) {
        if (message->error) throw rpc::RpcError(*message->error);
        return std::move(message->body);
      }
    }
  } while (receive());
  throw_daemon_gone();
}

}  // namespace tenon::cli
