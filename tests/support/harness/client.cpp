#include "tests/support/harness/client.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/error.hpp"

namespace tenon::test {
namespace {

// Folds updates into lines, as a client's view would.
class Transcript {
 public:
  void add(Peek update) {
    const std::string_view kind = update["sessionUpdate"].text();
    if (kind == "tool_call" || kind == "tool_call_update") {
      Line& call = line(update["toolCallId"].text(), update["name"].text());
      if (update["status"]) call.text = update["status"].text();
    } else if (kind.starts_with("user_message") || kind.starts_with("agent_")) {
      const bool thought = kind.starts_with("agent_thought");
      Line& message = line(update["messageId"].text(), thought ? "thought" : kind.substr(0, kind.find('_')));
      if (!kind.ends_with("_chunk")) message.text.clear();
      message.text += update["content"]["text"].text();
      for (const json::value& block : update["content"].items()) message.text += Peek(block)["text"].text();
    }
  }

  std::vector<std::string> shown() const {
    std::vector<std::string> all;
    for (const Line& line : lines_) {
      if (!line.text.empty()) all.push_back(fmt::format("{}: {}", line.label, line.text));
    }
    return all;
  }

 private:
  struct Line {
    std::string_view id, label;
    std::string text;
  };

  Line& line(std::string_view id, std::string_view label) {
    const auto found = std::ranges::find(lines_, id, &Line::id);
    return found != lines_.end() && !id.empty() ? *found : lines_.emplace_back(Line{id, label});
  }

  std::vector<Line> lines_;
};

}  // namespace

Client::Client(Peer peer, int version, fs::path cwd) : Peer(std::move(peer)), version_(version), cwd_(std::move(cwd)) {
  const json::object info{{"name", "tenon-tests"}, {"version", "1"}};
  json::object capabilities;
  capabilities["elicitation"].emplace_object()["form"].emplace_object();
  const Peek result = call("initialize", {{"protocolVersion", version},
                                          {version == 1 ? "clientInfo" : "info", info},
                                          {version == 1 ? "clientCapabilities" : "capabilities", capabilities}});
  if (result["protocolVersion"].integer() != version) throw Error("the agent chose another version");
}

const std::string& Client::new_session(const json::object& settings) {
  json::object params{{"cwd", cwd_.string()}, {"mcpServers", json::array()}};
  if (!settings.empty()) params["_meta"].emplace_object()["tenon"] = settings;
  return session_ = call("session/new", params)["sessionId"].text();
}

void Client::attach(const std::string& session, const json::object& replay_from) {
  session_ = session;
  json::object params{{"cwd", cwd_.string()}, {"mcpServers", json::array()}};
  if (version_ == 2) params["replayFrom"] = replay_from;
  call_on_session(version_ == 1 ? "session/load" : "session/resume", params);
  skip([this](Peek frame) { return ends_turn(frame); });
}

Peek Client::call_on_session(std::string_view method, json::object params) {
  params["sessionId"] = session_;
  return call(method, params);
}

Peek Client::set(std::string_view option, std::string_view value) {
  json::object params{{"configId", option}, {"value", value}};
  if (version_ == 2) params["type"] = "id";
  return call_on_session("session/set_config_option", params);
}

void Client::start_turn(std::string_view text, json::object extra) {
  if (session_.empty()) new_session();
  extra["sessionId"] = session_;
  extra.emplace("prompt", json::array(1, json::object{{"type", "text"}, {"text", text}}));
  prompts_.push_back(send("session/prompt", extra));
}

TurnEnded Client::wait_for_turn_end() {
  Peek end;
  if (!prompts_.empty()) {
    const Peek frame = response(prompts_.front());
    prompts_.pop_front();
    if (frame["error"]) return {"error", std::string(frame["error"]["message"].text())};
    end = frame["result"];
  }
  if (version_ == 2)
    end = wait_for("the turn's end", [this](Peek frame) { return ends_turn(frame); })["params"]["update"];
  return {std::string(end["stopReason"].text()), std::string(end["error"]["message"].text())};
}

TurnEnded Client::turn(std::string_view text) {
  start_turn(text);
  return wait_for_turn_end();
}

void Client::choose(Peek approval, std::string_view option) const {
  respond(approval, {{"outcome", {{"outcome", "selected"}, {"optionId", option}}}});
}

Peek Client::wait_for_update(std::string_view kind) { return wait_for(kind, is_update(kind))["params"]["update"]; }

std::vector<Peek> Client::updates(std::string_view kind) const {
  std::vector<Peek> found = received(is_update(kind));
  for (Peek& frame : found) frame = frame["params"]["update"];
  return found;
}

std::vector<std::string> transcript_of(const std::vector<Peek>& frames, std::string_view session) {
  Transcript transcript;
  for (const Peek frame : frames) {
    if (frame["params"]["sessionId"].text() != session) continue;
    if (frame["method"].text() == "session/update") transcript.add(frame["params"]["update"]);
    if (frame["method"].text() == "_tenon/line") transcript = {};
  }
  return transcript.shown();
}

std::vector<std::string> Client::transcript() const {
  return transcript_of(received([](Peek /*frame*/) { return true; }), session_);
}

void Client::wait_until_shown(std::string_view line) {
  while (std::ranges::count(transcript(), line) == 0) receive(line);
}

Peer::Match Client::is_update(std::string_view kind) const {
  return [this, kind](Peek frame) {
    return frame["params"]["sessionId"].text() == session_ && frame["params"]["update"]["sessionUpdate"].text() == kind;
  };
}

bool Client::ends_turn(Peek frame) const {
  return is_update("state_update")(frame) && frame["params"]["update"]["stopReason"];
}

}  // namespace tenon::test
