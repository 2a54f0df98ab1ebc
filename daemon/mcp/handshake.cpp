// The part of a connection that differs between the stateful revisions and the stateless one.
#include <fmt/format.h>

#include "daemon/mcp/connection.hpp"
#include "protocol/rpc/message.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/version.hpp"
#include "protocol/types/words.hpp"
#include "tools/mcp/headers.hpp"

namespace tenon::mcp {
namespace {

using namespace std::chrono_literals;

json::object client_info() { return {{"name", "tenon"}, {"version", version()}}; }

// No roots: some servers would take them in place of the folders that the user named.
json::object client_capabilities() {
  json::object capabilities;
  capabilities["elicitation"] = json::object{{"form", json::object()}, {"url", json::object()}};
  return capabilities;
}

bool lists_stateless(Peek revisions) {
  return std::ranges::count(revisions.items(), json::value(stateless_revision)) > 0;
}

}  // namespace

net::Task<> Connection::open(bool probes) {
  transport_->on_message = [weak = weak_from_this()](json::value message, std::int64_t request) {
    if (const auto self = weak.lock()) self->receive(std::move(message), request);
  };
  transport_->on_end = [weak = weak_from_this()](std::string why) {
    if (const auto self = weak.lock()) self->close(std::move(why));
  };
  const Patience patience(launch_.start_ms);
  probes = probes && launch_.kind != Kind::sse;
  // An older server may pass over the question in silence.
  if (probes && co_await discover(std::min<Patience>(patience, launch_.kind == Kind::stdio ? 2s : 10s))) co_return;

  std::exception_ptr refusal;
  try {
    co_return co_await initialize();
  } catch (const rpc::RpcError&) {
    refusal = std::current_exception();
  }
  // A stateless one may have been slow to start.
  if (!co_await discover(patience)) std::rethrow_exception(refusal);
}

net::Task<bool> Connection::discover(Patience patience) {
  const Caller nobody;
  revision_ = stateless_revision;
  for (bool again = true, first = true; std::exchange(again, false); first = false) {
    try {
      greeting_ = co_await exchange("server/discover", {}, nobody, patience);
    } catch (const rpc::RpcError& error) {
      again = first && lists_stateless(Peek(error.data)["supported"]);
    } catch (const Unauthorized&) {
      throw;
    } catch (const net::NetworkError& error) {
      if (error.stage != net::NetworkError::Stage::exchanging) throw;
    } catch (const Error&) {
      if (!is_open()) throw;
    }
  }
  if (!lists_stateless(greeting()["supportedVersions"])) {
    revision_.clear();
    co_return false;
  }
  net::spawn(subscribe(shared_from_this()));
  co_return true;
}

net::Task<> Connection::initialize() {
  const Caller nobody;
  json::object params{
      {"protocolVersion", "2025-11-25"}, {"capabilities", client_capabilities()}, {"clientInfo", client_info()}};
  greeting_ = co_await exchange("initialize", std::move(params), nobody, Patience(launch_.start_ms));
  revision_ = greeting()["protocolVersion"].text();
  if (!is_one_of(revision_, "2024-10-07 2024-11-05 2025-03-26 2025-06-18 2025-11-25"))
    throw Error(fmt::format("it speaks the revision \"{}\" of MCP, which tenon does not", summary(revision_, 40)));
  json::object initialized;
  initialized["method"] = "notifications/initialized";
  const Outgoing outgoing = envelope(std::move(initialized));
  co_await transport_->send(outgoing, closing_.get_token());
  co_await transport_->listen(outgoing.headers, closing_.get_token());
}

net::Task<> Connection::subscribe(std::shared_ptr<Connection> /*self*/) {
  json::object params;
  json::object& wanted = params["notifications"].emplace_object();
  for (const std::string list : {"tools", "prompts"}) {
    if (greeting()["capabilities"][list]["listChanged"].is_true()) wanted[list + "ListChanged"] = true;
  }
  const Caller nobody{closing_.get_token()};
  for (auto pause = 0s; !wanted.empty() && is_open(); pause = std::clamp(pause * 2, 1s, 60s)) {
    try {
      co_await net::sleep(pause, nobody.stop);
      co_await exchange("subscriptions/listen", params, nobody, 24h);
    } catch (const rpc::RpcError&) {
      co_return;
    } catch (const std::exception&) {
      on_change("");
    }
  }
}

Outgoing Connection::envelope(json::object message, net::Headers headers) const {
  message["jsonrpc"] = "2.0";
  if (!is_stateless()) headers.clear();
  if (!revision_.empty()) headers.emplace_back("MCP-Protocol-Version", revision_);
  if (is_stateless() && message.contains("method") && message.contains("id")) {
    json::object& params = message["params"].as_object();
    json::object& meta = params.contains("_meta") ? params["_meta"].as_object() : params["_meta"].emplace_object();
    meta["io.modelcontextprotocol/protocolVersion"] = revision_;
    meta["io.modelcontextprotocol/clientCapabilities"] = client_capabilities();
    meta["io.modelcontextprotocol/clientInfo"] = client_info();
    headers.emplace_back("Mcp-Method", message["method"].as_string());
    for (const char* key : {"name", "uri"}) {
      if (params.contains(key)) headers.emplace_back("Mcp-Name", tools::mcp::header_value(Peek(params[key]).text()));
    }
  }
  return {std::move(message), std::move(headers)};
}

}  // namespace tenon::mcp
