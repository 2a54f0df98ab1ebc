#include "tests/support/model/model_server.hpp"

#include <array>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "protocol/types/text.hpp"
#include "tests/support/basics/patience.hpp"
#include "tests/support/model/dialect.hpp"

namespace tenon::test {
namespace {

const Dialect* dialect_of(const HttpRequest& http) {
  for (const Dialect* dialect : {&anthropic_dialect, &chat_dialect, &responses_dialect, &gemini_dialect}) {
    if (http.method == "POST" && http.target.ends_with(dialect->path)) return dialect;
  }
  return nullptr;
}

void read_in(const Dialect& dialect, Request& request) {
  require(!header(request, "host").empty(), "the Host header is missing");
  require(header(request, "content-type").starts_with("application/json"), "the content type must be JSON");
  request.body = parse_strictly(request.http.body, "the body");
  dialect.read(request);
  require(!request.model.empty(), "no model is named");
}

void count_tokens(Request& request, const std::vector<Request>& earlier) {
  for (const std::string& piece : request.prompt) request.input_tokens += std::ssize(piece) / 4;
  const auto cached = std::find_if(earlier.rbegin(), earlier.rend(), [&](const Request& other) {
    return other.model == request.model && other.key == request.key && request.extends(other);
  });
  if (cached != earlier.rend()) request.cached_tokens = cached->input_tokens;
}

}  // namespace

Script in_order(std::vector<Reply> replies) {
  return [replies = std::move(replies), next = std::size_t{0}](const Request&) mutable {
    require(next < replies.size(), fmt::format("the script has no more than {} replies", replies.size()));
    return replies[next++];
  };
}

ModelServer::ModelServer(Script script, Complain complain)
    : script_(std::move(script)),
      complain_(std::move(complain)),
      server_([this](HttpRequest http, HttpConnection& connection) { answer(std::move(http), connection); }) {
  ::fcntl(releases_.read.get(), F_SETFL, O_NONBLOCK);
}

std::vector<Request> ModelServer::requests() const {
  const std::lock_guard lock(mutex_);
  return requests_;
}

Request ModelServer::request(std::size_t index) const {
  std::unique_lock lock(mutex_);
  if (changed_.wait_for(lock, patience, [&] { return index < requests_.size(); })) return requests_[index];
  throw Error(fmt::format("the model got {} requests, not {}", requests_.size(), index + 1));
}

void ModelServer::wait_for_holds(int count) const {
  std::unique_lock lock(mutex_);
  if (changed_.wait_for(lock, patience, [&] { return holds_ == count; })) return;
  throw Error(fmt::format("the model holds {} replies, not {}", holds_, count));
}

void ModelServer::release() const {
  if (!write_all(releases_.write.get(), "+")) throw_errno("cannot release a reply");
}

void ModelServer::answer(HttpRequest http, HttpConnection& connection) {
  const Dialect* dialect = dialect_of(http);
  if (dialect == nullptr) {
    connection.start_response(404, {});
    return connection.end_response();
  }

  Request request{.http = std::move(http), .format = dialect->format};
  Reply reply;
  try {
    read_in(*dialect, request);
    const std::lock_guard lock(mutex_);
    count_tokens(request, requests_);
    reply = script_(request);
    requests_.push_back(request);
    changed_.notify_all();
  } catch (const BadInput& rejection) {
    complain_(fmt::format("{}, in a request that ends: {}", rejection.what(), tail(to_utf8(request.http.body), 2000)));
    reply = fails(400, rejection.what());
  }

  reply.headers.emplace("content-type", reply.status == 200 ? "text/event-stream" : "application/json");
  connection.start_response(reply.status, reply.headers);
  if (reply.body) {
    connection.write_chunk(*reply.body);
  } else if (reply.status != 200) {
    connection.write_chunk(serialize(dialect->error(reply.status, reply.error)));
  } else {
    stream(reply, *dialect->speaker(request, connection), connection);
  }
  connection.end_response();
}

void ModelServer::stream(const Reply& reply, Speaker& speaker, const HttpConnection& connection) {
  Finish finish = Finish::end;
  speaker.begin();
  for (const auto& part : reply.parts) {
    if (const auto* said = std::get_if<Says>(&part)) speaker.say(said->text);
    if (const auto* thought = std::get_if<Thinks>(&part)) speaker.think(thought->text);
    if (const auto* call = std::get_if<Calls>(&part)) {
      speaker.call(*call, call->id.value_or("call_" + random_id()));
      finish = Finish::calls;
    }
    if (std::holds_alternative<Holds>(part)) hold(connection);
    if (std::holds_alternative<Drops>(part)) throw HttpConnection::Closed();
  }
  speaker.end(reply.finish.value_or(finish));
}

void ModelServer::hold(const HttpConnection& connection) {
  count_holds(+1);
  const std::shared_ptr<void> at_exit(nullptr, [this](void*) { count_holds(-1); });
  char byte = 0;
  do {
    connection.wait_for(releases_.read.get());
  } while (::read(releases_.read.get(), &byte, 1) != 1);
}

void ModelServer::count_holds(int change) {
  const std::lock_guard lock(mutex_);
  holds_ += change;
  changed_.notify_all();
}

}  // namespace tenon::test
