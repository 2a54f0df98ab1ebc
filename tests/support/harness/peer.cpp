#include "tests/support/harness/peer.hpp"

#include <array>

#include <boost/json/parse.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::test {
namespace {

Peer::Match is_method(std::string_view method) {
  return [method](Peek frame) { return frame["method"].text() == method; };
}

}  // namespace

Fd connect_to(const fs::path& socket) {
  Fd fd(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  socket.native().copy(address.sun_path, sizeof address.sun_path - 1);
  if (::connect(fd.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) fd.close();
  return fd;
}

Peer::Peer(const fs::path& socket) : in_(connect_to(socket)) {
  if (!in_) throw Error("nobody listens on " + socket.string());
  out_ = Fd(::fcntl(in_.get(), F_DUPFD_CLOEXEC, 0));
}

Peer::Peer(std::unique_ptr<Process> process)
    : process_(std::move(process)), in_(process_->take_output()), out_(process_->take_input()) {}

void Peer::send_bytes(std::string_view bytes) const {
  if (!write_all(out_.get(), bytes)) throw Disconnected("the connection ended during a write");
}

void Peer::notify(std::string_view method, const json::object& params) const {
  send_bytes(serialize(json::object{{"jsonrpc", "2.0"}, {"method", method}, {"params", params}}) + '\n');
}

void Peer::respond(Peek request, const json::object& result) const {
  send_bytes(serialize(json::object{{"jsonrpc", "2.0"}, {"id", request["id"].value()}, {"result", result}}) + '\n');
}

int Peer::send(std::string_view method, const json::object& params) {
  send_bytes(serialize(json::object{{"jsonrpc", "2.0"}, {"id", ++last_id_}, {"method", method}, {"params", params}}) +
             '\n');
  return last_id_;
}

Peek Peer::response(const json::value& id) {
  return wait_for("the response " + serialize(id),
                  [&](Peek frame) { return !frame["method"] && frame["id"].value() == id; });
}

Peek Peer::call(std::string_view method, const json::object& params) {
  const Peek frame = response(send(method, params));
  if (frame["error"]) throw Error(fmt::format("{} failed: {}", method, serialize(frame["error"].value())));
  return frame["result"];
}

Peek Peer::error_of(std::string_view method, const json::object& params) {
  return response(send(method, params))["error"];
}

Peek Peer::wait_for(std::string_view what, const Match& match) {
  for (std::size_t at = 0;; ++at) {
    if (at == frames_.size()) receive(what);
    Frame& frame = frames_[at];
    if (frame.taken || !match(Peek(frame.value))) continue;
    frame.taken = true;
    return Peek(frame.value);
  }
}

Peek Peer::wait_for(std::string_view method) { return wait_for(method, is_method(method)); }

void Peer::receive(std::string_view what) {
  std::array<char, 65'536> bytes;
  while (buffer_.find('\n') == std::string::npos) {
    const std::string awaited = fmt::format("{}, after:{}", what, recent());
    wait_readable({in_.get()}, awaited);
    const ssize_t count = ::read(in_.get(), bytes.data(), bytes.size());
    if (count <= 0) throw Disconnected("the connection ended before " + awaited);
    buffer_.append(bytes.data(), count);
  }
  const std::size_t size = buffer_.find('\n');
  frames_.push_back({json::parse(std::string_view(buffer_).substr(0, size))});
  buffer_.erase(0, size + 1);
}

std::vector<Peek> Peer::received(const Match& match) const {
  std::vector<Peek> found;
  for (const Frame& frame : frames_) {
    if (match(Peek(frame.value))) found.emplace_back(frame.value);
  }
  return found;
}

std::vector<Peek> Peer::received(std::string_view method) const { return received(is_method(method)); }

void Peer::skip(const Match& match) {
  for (Frame& frame : frames_) frame.taken = frame.taken || match(Peek(frame.value));
}

void Peer::close() {
  out_.close();
  if (!process_) in_.close();
}

std::string Peer::recent() const {
  std::string text;
  for (std::size_t at = std::max<std::size_t>(frames_.size(), 5) - 5; at < frames_.size(); ++at) {
    text += fmt::format("\n  {}", head(serialize(frames_[at].value), 600));
  }
  return text;
}

}  // namespace tenon::test
