#include "daemon/lsp/connection.hpp"

#include <fmt/format.h>

#include "daemon/log.hpp"
#include "daemon/lsp/wire.hpp"
#include "protocol/net/workers.hpp"

namespace tenon::lsp {
namespace {

constexpr std::size_t max_unsent = std::size_t{128} << 20;

}  // namespace

void Connection::open(tools::Service service) {
  net::run_on_worker([self = shared_from_this(), service = std::move(service)]() mutable {
    service.on_start = [&](Fd input) {
      net::run_on_worker([self, input = std::make_shared<Fd>(std::move(input))] { self->write_to(*input); });
    };
    Frames frames;
    service.on_output = [&](std::string_view bytes) {
      frames.feed(bytes);
      while (const std::optional<std::string> frame = frames.next()) self->take(*frame);
    };
    log::info("the language server {} starts", self->name_);
    self->close({service.run(self->closing_.get_token()), true});
    log::info("the language server {} has ended", self->name_);
    self->on_end();
  });
}

void Connection::close(End end) {
  {
    const std::scoped_lock lock(mutex_);
    if (end_) return;
    end_ = std::move(end);
    outbox_ += framed(rpc::request(++last_id_, "shutdown", nullptr)) + framed(rpc::notification("exit", nullptr));
  }
  changed_.notify_all();
  closing_.request_stop();
}

std::optional<Connection::End> Connection::end() const {
  const std::scoped_lock lock(mutex_);
  return end_;
}

void Connection::check_open() const {
  if (const std::optional<End> ended = end()) throw Gone(fmt::format("{} is not running: {}", name_, ended->why));
}

json::value Connection::request(std::string_view method, const json::value& params, Clock::time_point deadline,
                                const std::stop_token& stop) {
  const std::shared_ptr<void> in_use = use();
  std::unique_lock lock(mutex_);
  const std::int64_t id = ++last_id_;
  const auto slot = answers_.try_emplace(id).first;
  lock.unlock();
  send(rpc::request(id, method, params));
  lock.lock();
  changed_.wait_until(lock, stop, deadline, [&] { return slot->second || end_; });
  std::optional<rpc::Message> answer = std::move(answers_.extract(slot).mapped());
  lock.unlock();

  if (answer) {
    if (const std::optional<rpc::RpcError>& error = answer->error) throw rpc::RpcError(*error);
    return std::move(answer->body);
  }
  notify("$/cancelRequest", json::object{{"id", id}});
  if (stop.stop_requested()) throw Cancelled();
  check_open();
  throw Error(fmt::format("{} did not answer in time. The user can run /lsp restart.", name_));
}

void Connection::notify(std::string_view method, const json::value& params) { send(rpc::notification(method, params)); }

std::shared_ptr<void> Connection::use() {
  const auto release = [self = shared_from_this()](void* /*nothing*/) {
    const std::scoped_lock lock(self->mutex_);
    --self->users_;
    self->used_ = Clock::now();
    self->changed_.notify_all();
  };
  std::unique_lock lock(mutex_);
  ++users_;
  lock.unlock();
  return {nullptr, release};
}

Clock::time_point Connection::last_used() const {
  const std::scoped_lock lock(mutex_);
  return users_ > 0 ? Clock::now() : used_;
}

void Connection::send(std::string_view message) {
  std::unique_lock lock(mutex_);
  if (!end_) outbox_ += framed(message);
  const bool is_stuck = outbox_.size() > max_unsent;
  lock.unlock();
  changed_.notify_all();
  if (is_stuck) close({"it does not read its input", true});
}

void Connection::take(std::string_view frame) {
  rpc::Message message;
  try {
    message = rpc::parse_message(frame);
  } catch (const rpc::RpcError&) {
    return;  // There is nobody to tell.
  }
  const json::value id = message.id.value_or(nullptr);
  if (message.method.empty()) {
    const std::scoped_lock lock(mutex_);
    if (const auto slot = answers_.find(Peek(id).integer()); slot != answers_.end()) slot->second = std::move(message);
    changed_.notify_all();
  } else if (const std::optional<json::value> result = on_message(message); message.id) {
    send(result ? rpc::response(id, *result) : rpc::error_response(id, {rpc::Code::unknown_method, "not supported"}));
  }
}

void Connection::write_to(const Fd& input) {
  for (std::unique_lock lock(mutex_); !outbox_.empty() || !end_;) {
    const bool may_idle = users_ == 0 && idle_life_.count() > 0;
    if (!outbox_.empty()) {
      const std::string bytes = std::exchange(outbox_, "");
      lock.unlock();
      if (!write_all(input.get(), bytes)) return;  // It has gone, and the thread that reads will say why.
      lock.lock();
    } else if (!may_idle) {
      changed_.wait(lock);
    } else if (const Clock::time_point idle = used_ + idle_life_; Clock::now() < idle) {
      changed_.wait_until(lock, idle);
    } else {
      lock.unlock();
      close({"it was idle"});
      lock.lock();
    }
  }
}

}  // namespace tenon::lsp
