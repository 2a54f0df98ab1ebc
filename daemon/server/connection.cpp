#include "daemon/server/connection.hpp"

#include <boost/asio/write.hpp>
#include <fcntl.h>

#include "daemon/log.hpp"

namespace tenon::server {
namespace {

constexpr std::size_t max_backlog = std::size_t{16} << 20;

}  // namespace

net::Task<> Connection::serve(std::function<void()> after_frame) {
  for (bool open = true; open;) {
    open = read_some();
    while (const auto frame = frames_.next()) {
      answering_ = true;
      peer_->receive(*frame);
      answering_ = false;
      after_frame();
      if (queued_.size() > max_backlog) co_await (drained_ = std::make_shared<net::Signal>())->wait({});
    }
    // Not an asynchronous read, whose bytes would be nowhere to be found at a hand-over.
    if (open) co_await socket_.async_wait(Socket::wait_read, net::with_error);
  }
}

// False at the end of the stream.
bool Connection::read_some() {
  std::array<char, 65'536> buffer;
  const ssize_t count = ::recv(socket_.native_handle(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return true;
  frames_.feed(count > 0 ? std::string_view(buffer.data(), count) : "\n");  // The last frame may lack its newline.
  return count > 0;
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

void Connection::flush() {
  if (is_writing()) return;
  const ssize_t count = ::send(socket_.native_handle(), queued_.data(), queued_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count > 0) queued_.erase(0, count);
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
