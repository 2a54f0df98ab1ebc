#include "daemon/server/connection.hpp"

#include <boost/asio/write.hpp>
#include <fcntl.h>

#include "daemon/log.hpp"

namespace tenon::server {
namespace {

constexpr std::size_t max_backlog = std::size_t{16} << 20;

}  // namespace

net::Task<> Connection::serve(const Router& router) {
  const auto peer = std::make_shared<Peer>(router, *this);
  rpc::FrameReader frames;
  std::array<char, 16'384> buffer;
  for (;;) {
    const auto [error, count] = co_await socket_.async_read_some(net::asio::buffer(buffer), net::with_error);
    frames.feed(error ? "\n" : std::string_view(buffer.data(), count));  // The last frame may lack its newline.
    while (const auto frame = frames.next()) {
      answering_ = true;
      peer->receive(*frame);
      answering_ = false;
      if (queued_.size() > max_backlog) co_await (drained_ = std::make_shared<net::Signal>())->wait({});
    }
    if (error) co_return;
  }
}

void Connection::send(std::string_view frame) {
  if (!socket_.is_open()) return;
  if (answering_) {
    asked_for_ += frame.size();
  } else if (queued_.size() > asked_for_ + largest_ + max_backlog) {
    log::warn("dropped a client that stopped reading");
    return drop();
  }
  largest_ = std::max(largest_, frame.size());
  queued_ += frame;
  if (!std::exchange(busy_, true)) net::post([self = shared_from_this()] { self->write_more(); });
}

void Connection::write_more() {
  writing_ = std::exchange(queued_, {});
  asked_for_ = largest_ = 0;
  if (drained_) drained_->set();
  busy_ = !writing_.empty();
  if (!busy_) return;
  net::asio::async_write(socket_, net::asio::buffer(writing_), [self = shared_from_this()](const auto& error, auto) {
    if (error) self->queued_.clear();  // Not closed: what it sent before it left must still be read.
    self->write_more();
  });
}

void Connection::drop() {
  boost::system::error_code ignored;
  std::ignore = socket_.close(ignored);
  queued_ = {};
}

void Connection::hold_until_exit() { ::fcntl(socket_.native_handle(), F_DUPFD_CLOEXEC, 0); }

void Connection::hang_up() { ::shutdown(socket_.native_handle(), SHUT_RD); }

}  // namespace tenon::server
