// The loop: stream a reply, run its calls, repeat; then take the next prompt.
#include "daemon/agent/agent.hpp"

#include "daemon/agent/briefing.hpp"
#include "daemon/agent/calls.hpp"
#include "daemon/agent/reply.hpp"
#include "daemon/log.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/media.hpp"

namespace tenon::agent {
namespace {

using net::Task;
using session::Session;

constexpr int max_cut_off_replies = 3;  // In a row. A model that cannot fit its call would try for ever.

// A tenth of the window, at about four bytes a token.
std::size_t output_limit(const providers::Model& model) {
  return std::clamp<std::int64_t>(model.context * 4 / 10, 2'000, 50'000);
}

void admit_attachments(UserMessage& message) {
  for (Content& part : message.content) {
    if (auto* media = std::get_if<Media>(&part)) *media = tools::admit_media(from_base64(media->data));
  }
}

Task<> add_nested_instructions(Session& session, Briefing& briefing, const std::set<fs::path>& touched) {
  for (const fs::path& folder : briefing.unvisited(touched)) {
    briefing.add_instructions(folder, co_await net::offload([&] { return instructions_in(folder, session.cwd()); }));
  }
}

Task<Stop> take_steps(Session& session, Briefing& briefing, net::HttpClient& http, bool unattended) {
  for (int cut_off = 0; cut_off < max_cut_off_replies;) {
    briefing.catch_up();
    const AssistantMessage reply = co_await get_reply(session, briefing, http);
    if (reply.calls.empty() || reply.stop == Stop::refusal) co_return reply.stop;
    cut_off = reply.stop == Stop::length ? cut_off + 1 : 0;

    const auto touched = co_await run_calls(session, reply.calls, {unattended, output_limit(briefing.model())});
    co_await add_nested_instructions(session, briefing, touched);
  }
  co_return Stop::length;
}

Task<> take_turn(Session& session, session::Prompt prompt, const Home& home, net::HttpClient& http) {
  const std::stop_token stop = session.prompts.stop_token();
  const std::stop_callback withdraw_questions(stop, [&] { session.audience.withdraw_all(); });
  std::optional<Briefing> briefing;
  try {
    session.mend();
    Surroundings surroundings = co_await net::offload([&] {
      admit_attachments(prompt.message);
      return Surroundings::read(home, session.cwd());
    });
    if (stop.stop_requested()) throw Cancelled();
    briefing.emplace(session, std::move(surroundings), prompt.origin).open_turn();
    session.append(prompt.message, prompt.no_echo.lock().get());
  } catch (const std::exception& error) {
    co_return prompt.refused(error);
  }
  prompt.accepted(prompt.message.id);
  session.audience.tell(event::State{event::Activity::running});

  Stop why = Stop::error;
  std::optional<std::string> failure;
  try {
    why = co_await take_steps(session, *briefing, http, prompt.unattended);
  } catch (const Cancelled&) {
    why = Stop::cancelled;
  } catch (const std::exception& error) {
    failure = to_utf8(error.what());
  }
  const TurnEnd end = session.end_turn(why, std::move(failure));
  log::write(end.error.has_value(),
             fmt::format("session {}: turn with {} ended: {}", session.id(), briefing->model().name(),
                         end.error.value_or(std::string(name_of(why)))));
  prompt.ended(end);
}

bool answer_if_repeated(const Session& session, const session::Prompt& prompt) {
  const auto& known = session.state().prompts;
  const auto first = prompt.message.idempotency_key ? known.find(*prompt.message.idempotency_key) : known.end();
  if (first != known.end()) prompt.accepted(first->second);
  return first != known.end();
}

Task<> work(std::shared_ptr<Session> session, session::Sessions& sessions, const Home& home, net::HttpClient& http) {
  while (std::optional<session::Prompt> prompt = session->prompts.next()) {
    if (!answer_if_repeated(*session, *prompt)) co_await take_turn(*session, std::move(*prompt), home, http);
  }
  session.reset();
  sessions.sweep();
}

}  // namespace

void Agent::submit(const std::shared_ptr<Session>& session, session::Prompt prompt) {
  if (answer_if_repeated(*session, prompt)) return;
  if (session->prompts.add(std::move(prompt))) net::spawn(work(session, sessions_, home_, http_));
}

}  // namespace tenon::agent
