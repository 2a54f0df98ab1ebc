// The loop: stream a reply, run its calls, repeat.
#include "daemon/agent/turn.hpp"

#include "daemon/agent/calls.hpp"
#include "daemon/agent/consult.hpp"
#include "daemon/agent/output_schema.hpp"
#include "daemon/agent/reply.hpp"
#include "daemon/agent/trust.hpp"
#include "daemon/context/client_context.hpp"
#include "daemon/log.hpp"
#include "daemon/session/options.hpp"
#include "daemon/undo/checkpoints.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/media.hpp"

namespace tenon::agent {
namespace {

using net::Task;

constexpr int max_bad_replies = 3;  // In a row. A model that cannot fit its call or the schema would try for ever.

// What a turn reads from disk before it starts.
struct Surroundings {
  config::Config config;
  Instructions instructions;
};

// Blocks.
Surroundings get_ready(session::Prompt& prompt, const Home& home, const fs::path& cwd) {
  for (Content& part : prompt.message.content) {
    if (auto* media = std::get_if<Media>(&part)) *media = tools::admit_media(from_base64(media->data));
  }
  if (!prompt.output_schema.is_null()) check_schema(prompt.output_schema);
  if (std::error_code error; !fs::is_directory(cwd, error)) {
    throw Error(fmt::format("this session's folder, {}, no longer exists", cwd.native()));
  }
  return {config::load(home, cwd), instructions_for(home, cwd)};
}

class Turn {
 public:
  Turn(session::Session& session, const session::Prompt& prompt, Surroundings surroundings, Services services)
      : session_(session),
        prompt_(prompt),
        services_(services),
        config_(std::move(surroundings.config)),
        choice_(session, prompt, {services.models, services.cool_downs, config_}),
        briefing_(session, std::move(surroundings.instructions)),
        replies_(session, choice_, briefing_, services.http, config_.retries) {}

  Task<> begin() {
    for (const std::string& warning : config_.warnings) session_.notify(warning);
    take_settings(true);
    co_await choice_.update();
    if (session_.prompts.stop_token().stop_requested()) throw Cancelled();
    take_settings(false);  // Last, so that a prompt which is refused leaves no wider mode behind.
    briefing_.open_turn(choice_.model());
    if (!prompt_.output_schema.is_null()) {
      session_.append(Note{"schema",
                           "End this turn, and no later one, with a reply that is nothing but JSON fitting "
                           "this schema: " +
                               serialize(prompt_.output_schema)});
    }
    UserMessage message = prompt_.message;
    co_await services_.context.add_to(session_, message, call_rules());
    session_.append(message, prompt_.no_echo.lock().get());
    services_.checkpoints.open_turn(session_, config_);
  }

  Task<TurnEnd> run() {
    for (int calls = 1;; ++calls) {
      services_.checkpoints.before_request(session_);
      session_.take_news();
      const AssistantMessage reply = co_await replies_.next();
      if (calls == 1) services_.models.remember(session_.state().setting("model"));
      if (reply.stop == Stop::refusal) co_return TurnEnd{reply.stop};

      if (!reply.calls.empty()) {
        co_await act_on(reply);
        bad_replies_ = reply.stop == Stop::length ? bad_replies_ + 1 : 0;
        if (bad_replies_ == max_bad_replies) co_return TurnEnd{Stop::length};
      } else if (reply.stop != Stop::end || prompt_.output_schema.is_null()) {
        co_return TurnEnd{reply.stop};
      } else if (auto output = co_await fitting_output(reply)) {
        co_return TurnEnd{.stop = Stop::end, .output = std::move(output)};
      }
      if (auto limit = co_await limit_that_holds(calls)) co_return TurnEnd{Stop::limit, std::move(limit)};
    }
  }

 private:
  void take_settings(bool of_model) {
    for (const Setting& setting : prompt_.settings) {
      if ((setting.name == "model" || setting.name == "effort") != of_model ||
          session_.state().setting(setting.name) == setting.value)
        continue;
      session_.append(setting);
      session_.audience.tell(
          session::options_of(session_.state(), services_.models, config_, prompt_.origin->environment));
    }
  }

  CallRules call_rules() const {
    // A result may fill a tenth of the window, at about four bytes a token.
    const std::size_t output_limit = std::clamp<std::int64_t>(choice_.model().context * 4 / 10, 2'000, 50'000);
    return {services_.home, config_, services_.checkpoints, prompt_.unattended, output_limit};
  }

  Task<> act_on(const AssistantMessage& reply) {
    const auto touched = co_await run_calls(session_, reply.calls, call_rules());
    for (const fs::path& folder : briefing_.unvisited(touched)) {
      const Instructions more = co_await net::offload([&] { return instructions_in(folder, session_.cwd()); });
      briefing_.add_instructions(folder, more, choice_.model());
    }
  }

  // Nothing if the model has been told to try again.
  Task<std::optional<std::string>> fitting_output(const AssistantMessage& reply) {
    try {
      co_return co_await net::offload([&] { return fitting_json(reply.text, prompt_.output_schema); });
    } catch (const BadInput& misfit) {
      if (++bad_replies_ == max_bad_replies) throw Error(fmt::format("no reply fitted the schema: {}", misfit.what()));
      session_.append(Note{"schema", fmt::format("That does not fit: {}\nReply with the JSON alone.", misfit.what())});
    }
    co_return std::nullopt;
  }

  // Pauses at a limit. If the user goes on, the turn gets as much again.
  Task<std::optional<std::string>> limit_that_holds(int calls) {
    const config::Limits limits = config_.limits.value_or(config::Limits{});
    const double spent = session_.state().turn_usage.cost;
    std::string reached;
    if (limits.calls > 0 && calls - allowed_.calls >= limits.calls) {
      reached = fmt::format("This turn has called the model {} times (limits.calls is {}).", calls, limits.calls);
    } else if (limits.cost > 0 && spent - allowed_.cost >= limits.cost) {
      reached = fmt::format("This turn has cost ${:.2f} (limits.cost is {}).", spent, limits.cost);
    } else {
      co_return std::nullopt;
    }
    if (prompt_.unattended || !co_await confirm(session_, {"Continue", reached, "Continue"})) {
      co_return reached + " Send \"continue\" to go on.";
    }
    allowed_ = {spent, calls};
    co_return std::nullopt;
  }

  session::Session& session_;
  const session::Prompt& prompt_;
  Services services_;
  config::Config config_;
  Choice choice_;
  Briefing briefing_;
  Replies replies_;
  int bad_replies_ = 0;
  config::Limits allowed_{0, 0};  // What the user has let pass.
};

}  // namespace

Task<> take_turn(session::Session& session, session::Prompt prompt, Services services) {
  const std::stop_callback withdraw(session.prompts.stop_token(), [&] { session.audience.withdraw_all(); });
  std::optional<Turn> turn;
  try {
    session.mend();
    Surroundings surroundings = co_await net::offload([&] { return get_ready(prompt, services.home, session.cwd()); });
    co_await offer_trust(session, services.home, surroundings.config, prompt.unattended);
    co_await turn.emplace(session, prompt, std::move(surroundings), services).begin();
  } catch (const std::exception& error) {
    co_return prompt.refused(error);
  }
  prompt.accepted(prompt.message.id);
  session.audience.tell(event::State{event::Activity::running});

  TurnEnd end;
  try {
    end = co_await turn->run();
  } catch (const Cancelled&) {
    end = {Stop::cancelled};
  } catch (const std::exception& error) {
    end = {Stop::error, to_utf8(error.what())};
  }
  services.checkpoints.close_turn(session);
  end = session.end_turn(std::move(end));
  log::write(end.error.has_value(),
             fmt::format("session {}: a turn with {} ended: {}", session.id(), session.state().prefix.model,
                         end.error.value_or(std::string(name_of(end.stop)))));
  prompt.ended(end);
}

}  // namespace tenon::agent
