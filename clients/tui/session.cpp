#include "clients/tui/session.hpp"

#include "clients/cli/place.hpp"
#include "protocol/types/job_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {

namespace {

// An answer is laid out in columns already, unless it holds a block of code.
Lines answer_card(std::string_view text, int columns) {
  if (text.starts_with("```") || text.find("\n```") != std::string_view::npos) return markdown(text, columns);
  return lines_of(text, {}, "  ");
}

}  // namespace

Session::Session(const Home& home) : cwd(to_utf8(cli::working_folder())), link(home) {
  link.on_message = [this](rpc::Message message) { hear(std::move(message)); };
  link.on_reconnect = [this] {
    if (cli::remote_host() != nullptr) transcript.note("Connected again.", Ink::dim);
    resume();
  };
}

void Session::start_over(std::string session) {
  id = std::move(session);
  transcript.close();
  standing = {};
  last_ = 0;
  on_questions_void();
}

// On a new connection, nothing of the session before is still on its way.
void Session::create(const Settings& settings) {
  json::value result;
  if (!id.empty()) link.connect();
  try {
    result = link.client().call(method::NewSession{cwd, {{settings}}});
  } catch (const rpc::RpcError&) {
    if (!id.empty()) resume();
    throw;
  }
  start_over(std::string(Peek(result)["sessionId"].text()));
  standing.set_options(Peek(result)["configOptions"]);
}

void Session::open(const std::string& session, int messages) {
  const method::History request{session, std::nullopt, messages};
  auto page = link.client().call(request);
  if (!id.empty()) link.connect();
  start_over(request.sessionId);
  if (page.before) transcript.note("Earlier messages: ctrl+o", Ink::dim);
  for (auto message = page.messages.rbegin(); message != page.messages.rend(); ++message) {
    for (const json::value& update : message->updates) transcript.update(Peek(update));
    if (message->ended) transcript.note(turn_footer(*message->ended, {}));
  }
  last_ = page.last;
  resume();
}

void Session::go_to(const std::string& session, const std::string& title, const std::string& folder) {
  transcript.close();
  transcript.note("── " + summary(title, 80) + " ──", Ink::accent);
  open(session);
  cwd = folder;
}

void Session::resume() {
  link.request(
      method::ResumeSession{id, std::nullopt, method::ReplayFrom{"_tenon/seq", last_ + 1}},
      [this](const json::value& result) {
        restarts_ = 0;
        standing.set_options(Peek(result)["configOptions"]);
      },
      [this](const rpc::RpcError& error) {
        if (error.code == rpc::Code::cancelled) return;
        transcript.note(error.what(), Ink::bad);
        if (error.code != rpc::Code::not_found) return;
        id.clear();
        create(settings());
      });
}

Session::Settings Session::settings() const {
  Settings all;
  for (const event::Option& option : standing.options) all[option.id] = option.value;
  return all;
}

std::vector<Session::Asked> Session::prompts_of(const std::string& session) {
  std::vector<Asked> all;
  const auto page = link.client().call(method::History{.sessionId = session, .limit = 200, .onlyPrompts = true});
  for (const method::HistoryMessage& message : page.messages) {
    const Peek update(message.updates.at(0));
    all.push_back({std::string(update["messageId"].text()), text_in(update["content"]), message.seq});
  }
  return all;
}

void Session::send(method::Prompt prompt, const Link::Failed& failed) {
  link.client();
  prompt.sessionId = id;
  const auto show_answer = [this,
                            text = text_in(Peek(json::value(to_json(prompt.prompt))))](const json::value& result) {
    const Peek answer = Peek(result)["_meta"]["tenon"]["answer"];
    if (!answer) return;
    answered_ = Peek(result)["messageId"].text();
    Lines lines = prompt_card(text, Detail::folded);
    append(lines, answer_card(printable(answer.text()), transcript.columns));
    transcript.note(std::move(lines));
  };
  link.request(prompt, show_answer, failed);
}

void Session::send_command(std::string_view text) {
  send({.prompt = {json::object{{"type", "text"}, {"text", text}}}});
}

void Session::set(const std::string& option, const std::string& value) {
  link.request(method::SetOption{id, option, value});
}

void Session::interrupt() { link.client().notify(method::Cancel{id}); }

void Session::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::runtime_error& error) {
    transcript.note(error.what(), Ink::bad);
  }
}

void Session::receive() {
  if (link.receive()) return;
  on_questions_void();
  if (cli::remote_host() != nullptr) {
    standing.activity = event::Activity::idle;
    transcript.note("The connection was lost. The session runs on, and tenon keeps trying.", Ink::warning);
    return;
  }
  if (std::exchange(standing.activity, event::Activity::idle) != event::Activity::idle) {
    transcript.note("The daemon stopped in the middle of the turn. The session is saved; send a message to go on.",
                    Ink::warning);
    restarts_ = 2;  // The first connection may still reach the one that is dying.
  }
  if (restarts_ == 0) return;
  --restarts_;
  attempt([this] { link.client(); });
}

void Session::catch_up() {
  if (!link.is_up() && link.daemon_runs()) attempt([this] { link.client(); });
  for (bool more = true; more;) attempt([&] { more = link.deliver(); });
}

void Session::hear(rpc::Message message) {
  if (message.method == "session/update") {
    if (Peek(message.body)["sessionId"].text() == id) take_update(Peek(message.body));
  } else if (message.method == method::QueueChanged::name) {
    standing.queue = from_json<method::QueueChanged>(message.body).messages;
  } else if (message.method == method::GoalChanged::name) {
    standing.goal = Peek(message.body)["text"].text();
  } else if (message.method == method::LineChanged::name) {
    transcript.close();
    transcript.note("── On another branch. /branches lists them ──", Ink::accent);
    open(id, 6);
  } else if (message.method == method::OpenSession::name) {
    const auto wanted = from_json<method::OpenSession>(message.body);
    go_to(wanted.target, wanted.title, wanted.cwd);
  } else {
    on_message(std::move(message));
  }
}

void Session::count_jobs() {
  const auto count = [this](const method::ListJobs::Result& result) {
    standing.jobs =
        std::ranges::count_if(result.jobs, [&](const auto& job) { return job.sessionId == id && job.id != 0; });
  };
  link.ask(method::ListJobs{}, count, [](const rpc::RpcError&) {});
}

void Session::take_update(Peek params) {
  const Peek update = params["update"];
  const std::string_view kind = update["sessionUpdate"].text();
  last_ = std::max(last_, params["_meta"]["tenon"]["seq"].integer());
  if (std::exchange(skips_answer_, kind == "user_message" && update["messageId"].text() == answered_) || skips_answer_)
    return;

  const bool was_busy = standing.is_busy();
  standing.update(update, Clock::now());
  transcript.update(update);
  if (kind == "notice" || kind == "state_update") count_jobs();
  if (kind != "state_update" || standing.is_busy()) return;
  transcript.close();
  if (!was_busy) return;
  if (const Peek end = update["_meta"]["tenon"])
    transcript.note(turn_footer(from_json<TurnEnd>(end.value()), Clock::now() - standing.busy_since));
  on_turn_end();
}

}  // namespace tenon::tui
