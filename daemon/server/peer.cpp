#include "daemon/server/peer.hpp"

#include "daemon/server/router.hpp"
#include "protocol/types/text.hpp"

namespace tenon::server {
namespace {

// For a client that says no hello. The daemon's own environment is that of whoever started it, so it never stands in.
std::shared_ptr<const session::Origin> bare_origin() {
  return std::make_shared<session::Origin>(session::Origin{{{"PATH", "/usr/local/bin:/usr/bin:/bin"}}});
}

}  // namespace

Peer::Peer(const Router& router, Outlet& outlet) : outlet(outlet), origin(bare_origin()), router_(router) {}

Peer::~Peer() {
  questions_.clear();
  for (const auto& [id, on_response] : std::exchange(requests_, {})) on_response(nullptr);
  for (const auto& [id, session] : sessions_) session->audience.leave(*this);
}

void Peer::receive(const rpc::FrameReader::Frame& frame) {
  rpc::Message message;
  try {
    if (frame.oversized) throw rpc::RpcError(rpc::Code::invalid_request, "a message may be at most 32 MiB");
    message = rpc::parse_message(frame.text);
  } catch (const rpc::RpcError& error) {
    return outlet.send(rpc::error_response(nullptr, error));
  }
  if (!message.method.empty()) return router_.dispatch(*this, message);
  if (message.id && message.id->is_string()) {
    if (const auto sent = requests_.extract(std::string(message.id->get_string()))) sent.mapped()(&message);
  }
  if (!message.id || !message.id->is_int64()) return;
  if (const auto asked = questions_.extract(message.id->get_int64())) asked.mapped()(acp::answer(message.body));
}

void Peer::hold(const std::shared_ptr<session::Session>& session) { sessions_[session->id()] = session; }

void Peer::detach(const std::string& session) {
  if (const auto held = sessions_.extract(session)) held.mapped()->audience.leave(*this);
}

std::vector<std::string> Peer::attached() const {
  std::vector<std::string> ids;
  ids.reserve(sessions_.size());
  for (const auto& [id, session] : sessions_) ids.push_back(id);
  return ids;
}

std::vector<session::QuestionId> Peer::open_questions() const {
  std::vector<session::QuestionId> ids;
  ids.reserve(questions_.size());
  for (const auto& [id, on_answer] : questions_) ids.push_back(id);
  return ids;
}

void Peer::tell(std::string_view session, const event::Event& event, Seq seq) {
  const auto send = [&](std::string_view method, json::object params) {
    params["sessionId"] = session;
    if (seq > 0) params["_meta"].emplace_object()["tenon"].emplace_object()["seq"] = seq;
    outlet.send(rpc::notification(method, std::move(params)));
  };
  if (const auto* extension = std::get_if<event::Extension>(&event)) {
    return send(extension->method, std::move(parse_json(extension->params).as_object()));
  }
  for (json::object& update : acp::updates(dialect, event)) {
    json::object params;
    params["update"] = std::move(update);
    send("session/update", std::move(params));
  }
}

void Peer::request(std::string_view method, json::object params, OnResponse on_response) {
  const std::string id = random_id();
  requests_[id] = std::move(on_response);
  outlet.send(rpc::request(json::value(id), method, std::move(params)));
}

bool Peer::ask(std::string_view session, session::QuestionId id, const event::Question& question,
               session::OnAnswer on_answer) {
  std::optional<acp::Request> request = acp::ask(dialect, session, question);
  if (!request) return false;
  questions_[id] = std::move(on_answer);
  outlet.send(rpc::request(id, request->method, std::move(request->params)));
  return true;
}

void Peer::withdraw(session::QuestionId id) {
  if (questions_.erase(id) == 0) return;
  outlet.send(rpc::notification(method::CancelRequest::name, to_json(method::CancelRequest{id})));
}

}  // namespace tenon::server
