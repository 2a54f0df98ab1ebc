#include "daemon/hooks/stay.hpp"

#include <fmt/format.h>

#include "daemon/config/guarded.hpp"
#include "daemon/config/plugin.hpp"
#include "daemon/hooks/stays.hpp"
#include "daemon/log.hpp"
#include "daemon/session/from_worker.hpp"

namespace tenon::hooks {
namespace {

using session::on_loop;

constexpr std::size_t max_at_once = 16;             // Of an event's hooks, and of a session's in the background.
constexpr std::chrono::seconds time_to_linger{10};  // Enough for a sound to play, after the last client has left.

std::string_view permission_mode_for(std::string_view mode) {
  if (mode == "accept-edits") return "acceptEdits";
  if (mode == "dont-ask") return "dontAsk";
  if (mode == "bypass") return "bypassPermissions";
  return mode == "auto" || mode == "plan" ? mode : "default";
}

fs::path shell_of(const session::Session& session, const fs::path& project) {
  return session.runner().find_program("bash", project).value_or("/bin/sh");
}

// With no client attached, the log is the only place for them.
void show(const session::Session& session, const std::vector<std::string>& notices) {
  for (const std::string& notice : notices) {
    session.notify(notice);
    if (session.audience.empty())
      log::warn("session {}: {}", session.id(), summary(session.secrets.hidden(notice), 400));
  }
}

}  // namespace

// Among the hooks that run in the background.
class Stay::Place {
 public:
  explicit Place(Stay& stay) : stay_(stay) {
    if (stay_.apart_++ < max_at_once) {
      is_free.set();
    } else {
      stay_.waiting_.push_back(&is_free);
    }
  }
  Place(const Place&) = delete;
  Place& operator=(const Place&) = delete;
  ~Place() {
    --stay_.apart_;
    if (std::erase(stay_.waiting_, &is_free) > 0 || stay_.waiting_.empty()) return;
    stay_.waiting_.front()->set();
    stay_.waiting_.pop_front();
  }

  net::Signal is_free;

 private:
  Stay& stay_;
};

Stay::Stay(Stays& stays, const Home& home, std::shared_ptr<session::Session> session)
    : session(std::move(session)),
      stays_(stays),
      home_(home),
      scratch_(home),
      transcript_(scratch_ / (this->session->id() + ".jsonl")) {}

void Stay::take_settings(const config::Config& config) {
  project_ = project_of(*config.sources);
  events_.clear();
  for (const Hook& hook : config.hooks) {
    const std::string problem = problem_with(hook);
    if (problem.empty()) {
      events_.insert(hook.event);
      continue;
    }
    const std::string notice =
        fmt::format("The {} in {} does not run: {}.", title_of(hook), to_utf8(hook.file), problem);
    if (named_.insert(notice).second && !is_of_child()) session->notify(notice);
  }
}

std::string Stay::agent_type() const {
  const std::string agent = session->state().setting("agent");
  return agent.empty() || agent == "code" ? "general-purpose" : agent;
}

std::string Stay::input_for(const Event& event) const {
  const session::State& state = session->state();
  json::object input{{"session_id", is_of_child() ? state.setting("parent") : session->id()},
                     {"transcript_path", to_utf8(transcript_.file())},
                     {"cwd", session->cwd()},
                     {"permission_mode", permission_mode_for(state.setting("mode"))},
                     {"hook_event_name", event.name}};
  if (is_of_child()) {
    input["agent_id"] = session->id();
    input["agent_type"] = agent_type();
    input["agent_transcript_path"] = to_utf8(transcript_.file());
  }
  input.insert(event.fields.begin(), event.fields.end());
  return session->secrets.hidden(serialize(input)) + '\n';
}

tools::Command Stay::command_for(const Selected& hook) const {
  const fs::path project = hook.folder_above(session->cwd());
  config::Variables places = hook.plugin.empty() ? config::Variables() : config::variables_of_plugin(hook.plugin);
  // The project's name is left for the shell to expand, which then takes no part of it for code.
  tools::Command command{{shell_of(*session, project), "-c", "--", config::with_variables(hook.command, places)},
                         project};
  places["CLAUDE_PROJECT_DIR"] = hook.folder_above(project_);
  if (hook.args) {
    command.arguments.back() = R"(exec -- "$0" "$@")";
    command.arguments.push_back(config::with_variables(hook.command, places));
    for (const std::string& each : *hook.args) command.arguments.push_back(config::with_variables(each, places));
  }
  command.variables.insert(places.begin(), places.end());
  if (hook.event == "SessionStart") command.variables["CLAUDE_ENV_FILE"] = scratch_ / "env.sh";
  return command;
}

Answer Stay::run_one(const Selected& hook, const std::string& input, const std::stop_token& stop) {
  tools::Patience patience{time_limit_of(hook)};
  if (!hook.async && hook.event != "Notification")
    patience.when_slow = [&] { on_loop([&] { session->notify(fmt::format("Waiting for the {}.", title_of(hook))); }); };
  const tools::Command command = on_loop([&] { return command_for(hook); });
  const tools::Exit exit = run_to_end(session->runner(), command, input, patience, stop);
  Answer answer = answer_of(hook, exit);
  if (exit.left || !answer.notices.empty()) {
    on_loop([&] {
      show(*session, answer.notices);
      if (exit.left) stays_.in_background(let_linger(shared_from_this(), exit.left));
    });
  }
  return answer;
}

Answer Stay::run(const std::vector<Selected>& hooks, const Event& event, const std::stop_token& stop) {
  if (hooks.empty()) return {};
  try {
    transcript_.catch_up(*session);
  } catch (const Error& error) {  // Few hooks read it, and a guard must still run.
    log::warn("session {}: {}", session->id(), error.what());
  }
  const std::string input = on_loop([&] {
    std::string text = input_for(event);
    for (const Selected& hook : hooks) {
      if (hook.async) stays_.in_background(run_apart(shared_from_this(), hook, text, stop));
    }
    return text;
  });
  std::deque<std::future<Answer>> running;  // Each waits for its hook when it is dropped.
  Answer all;
  const auto leave_running = [&](std::size_t count) {
    for (; running.size() > count; running.pop_front()) all.add(running.front().get());
  };
  for (const Selected& hook : hooks) {
    if (hook.async) continue;
    leave_running(max_at_once - 1);
    running.push_back(std::async(std::launch::async, [&] { return run_one(hook, input, stop); }));
  }
  leave_running(0);
  return all;
}

net::Task<> Stay::run_apart(std::shared_ptr<Stay> stay, Selected hook, std::string input, std::stop_token turn) {
  std::stop_source stop;
  const auto end = [&] { stop.request_stop(); };
  const std::stop_callback interrupted(turn, end);
  const std::stop_callback deleted(stay->deleted.get_token(), end);
  const std::stop_callback stopping(hook.event == "SessionEnd" ? turn : stay->stays_.stopping(), end);
  Place place(*stay);
  co_await place.is_free.wait(stop.get_token());
  Answer answer = co_await net::offload([&] { return stay->run_one(hook, input, stop.get_token()); });
  if (hook.event == "SessionEnd" || stop.stop_requested()) co_return;
  if (answer.decision == Decision::deny) {
    show(*stay->session, {fmt::format("The {} says: {}", title_of(hook), answer.reason)});
    answer.context.push_back(answer.reason);
  }
  for (const std::string& text : answer.context)
    stay->session->inform({"hook", fmt::format("A {} hook that ran in the background says:\n{}", hook.event, text)});
}

void Stay::announce(Event event) {
  if (listens_for(event.name) && !is_of_child() && session->origin)
    stays_.in_background(run_announced(shared_from_this(), std::move(event)));
}

net::Task<> Stay::run_announced(std::shared_ptr<Stay> stay, Event event) {
  const std::stop_token stop = event.name == "SessionEnd" ? stay->stays_.stopped() : stay->stays_.stopping();
  const fs::path project = stay->session->cwd();
  const std::string profile = stay->session->state().setting("profile");
  const auto origin = stay->session->origin;
  co_await net::offload(
      [&] { stay->run(select(config::load(stay->home_, project, profile, origin->environment), event), event, stop); });
}

// What a hook leaves running ends with the session's runner.
net::Task<> Stay::let_linger(std::shared_ptr<Stay> stay, std::shared_ptr<tools::Process> process) {
  const std::stop_token stop = stay->stays_.stopping();
  co_await net::offload([&] { outwait(*process, tools::Clock::now() + time_to_linger, stop); });
  if (!process->gone()) net::run_on_worker([process] { outwait(*process, tools::Clock::time_point::max()); });
}

std::map<std::string, std::string> Stay::exported(const std::stop_token& stop) {
  const fs::path file = scratch_ / "env.sh";
  if (std::error_code ignored; !fs::exists(file, ignored)) return {};
  const fs::path project = on_loop([&] { return session->cwd(); });
  const tools::Command command{
      {shell_of(*session, project), "-c", R"(/usr/bin/env -0; . "$0" >&2; printf '\0'; /usr/bin/env -0)", file},
      project};
  const tools::Exit exit = run_to_end(session->runner(), command, "", {std::chrono::seconds(30)}, stop);
  if (!exit.failure.empty()) on_loop([&] { show(*session, {"Reading CLAUDE_ENV_FILE, the shell " + exit.failure}); });
  return variables_set_in(exit.output);
}

}  // namespace tenon::hooks
