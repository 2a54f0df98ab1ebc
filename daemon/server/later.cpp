#include "daemon/server/later.hpp"

namespace tenon::server {
namespace {

net::Task<> answer(Reply reply, std::function<net::Task<json::value>(std::stop_token)> work, std::stop_token stop) {
  try {
    reply.ok(co_await work(std::move(stop)));
  } catch (const std::exception& error) {
    reply.fail(error);
  }
}

}  // namespace

std::stop_source stop_for(const Reply& reply) {
  // The peer holds the canceller, so the stop is requested when the peer goes, too.
  const std::shared_ptr<std::stop_source> stop(new std::stop_source, [](std::stop_source* source) {
    source->request_stop();
    delete source;
  });
  reply.on_cancel([stop] { stop->request_stop(); });
  return *stop;
}

void answer_later(const Reply& reply, std::function<net::Task<json::value>(std::stop_token)> work) {
  net::spawn(answer(reply, std::move(work), stop_for(reply).get_token()));
}

}  // namespace tenon::server
