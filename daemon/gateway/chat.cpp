#include "daemon/gateway/chat.hpp"

#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "protocol/types/text.hpp"

namespace tenon::gateway {
namespace {

net::Task<> pass_on(std::shared_ptr<Channel> channel, std::shared_ptr<Outbox> outbox, SessionPtr session,
                    ChatCommand command) try {
  std::string text;
  try {
    const agent::Invoked invoked = agent::command_in({"", {Text{'/' + command.name}}});
    agent::Invocation invocation{session, command.argument, channel->origin};
    text = session->secrets.hidden(co_await invoked.command->answer(std::move(invocation)));
  } catch (const std::exception& error) {
    text = fmt::format("Not done: {}", error.what());
  }
  channel->release(session);
  outbox->say(without_fence(text));
} catch (const Error& error) {
  channel->report(error);
}

std::string status_of(const session::Session& session) {
  const char* doing = session.audience.is_asked() ? "waits for an answer"
                      : session.prompts.busy()    ? "works"
                                                  : "is idle";
  return fmt::format("The session {}, in {}.\nMode: {}\nModel: {}\nTo join it there: tenon attach {}", doing,
                     session.cwd(), session.state().setting("mode"), session.state().setting("model"), session.id());
}

}  // namespace

void Chat::hear(const Heard& heard) {
  try {
    act_on(heard);
  } catch (const Error& error) {
    channel_->ledger.database.transaction([&] {
      channel_->ledger.note_heard(heard.id, "");
      outbox->say(fmt::format("Not done: {}", error.what()));
    });
  }
  stir();
}

void Chat::lose(std::string_view post) {
  questions_.lose(post);
  stir();
}

void Chat::act_on(const Heard& heard) {
  const bool is_text = !heard.is_press && heard.unreadable.empty();
  const auto command = !is_text                   ? std::nullopt
                       : trim(heard.text).empty() ? ChatCommand{"help"}
                                                  : command_of(heard.text);
  const auto answer = command || !heard.unreadable.empty() ? std::nullopt : questions_.answer_in(heard);
  if (is_text && !command && !answer) return prompt(heard);
  if (answer && is_text && questions_.is_being_posted()) return held_.push_back(heard);

  // In a crash, a /revert or an answer had better be lost than taken twice. For a /stop it is the other way round.
  if (answer || (command && is_passed_on(command->name))) channel_->ledger.note_heard(heard.id, "");
  if (command) {
    obey(*command);
  } else if (answer) {
    questions_.take(heard, *answer);
  } else {
    outbox->say(heard.is_press ? "That question is no longer open." : "tenon cannot read " + heard.unreadable + '.');
  }
  channel_->ledger.note_heard(heard.id, "");
}

void Chat::prompt(const Heard& heard) {
  SessionPtr session = channel_->session_of(id_);
  if (!session) {
    leave();
    session = channel_->new_session();
    channel_->ledger.bind(id_, session->id());
  }
  const bool waits = session->prompts.busy();
  if (!session_) follow(session, session->state().last);
  channel_->submit_once(session, {.message = {random_id(), {Text{heard.text}}}, .sender = sender()}, heard.id);
  if (!waits) return questions_.start_afresh();
  outbox->say(questions_.empty() ? "Queued, for after this turn. /stop interrupts it."
                                 : "Queued, as that is no answer to the open question. /stop interrupts the turn.");
}

void Chat::obey(const ChatCommand& command) {
  const std::string& name = command.name;
  if (name == "help" || name == "start") return outbox->say(chat_help);
  if (!is_passed_on(name) && name != "stop" && name != "new" && name != "status")
    return outbox->say(fmt::format("There is no /{} in a chat.\n\n{}", summary(name, 40), chat_help));

  SessionPtr session = session_ ? session_ : channel_->session_of(id_);
  const bool works = session && session->prompts.busy();
  if (!session) {
    outbox->say("There is no session yet. Your next message starts one.");
  } else if (name == "status") {
    outbox->say(status_of(*session));
  } else if (name == "stop") {
    held_.clear();
    session->prompts.withdraw_all();
    session->stop_work([] {});
    if (!works || !session_) outbox->say(works ? "Stopped." : "No turn is running.");
  } else if (name == "new") {
    if (works) throw Error("a turn is running; /stop it first");
    update();
    channel_->ledger.unbind(id_);
    outbox->say("Your next message starts a new session.");
  } else {
    net::spawn(pass_on(channel_, outbox, session, command));
  }
  channel_->release(session);
}

session::Sender Chat::sender() {
  session::Sender sender;
  sender.is_there = [weak = weak_from_this()] { return !weak.expired(); };
  sender.refused = [weak = weak_from_this()](const std::exception& error) {
    const auto self = weak.lock();
    if (!self) return;
    const bool was_withdrawn = dynamic_cast<const Cancelled*>(&error) != nullptr;
    try {
      self->catch_up();
      self->outbox->say(was_withdrawn ? "A queued message was dropped." : fmt::format("Not done: {}", error.what()));
    } catch (const Error& failure) {
      self->channel_->report(failure);
    }
  };
  return sender;
}

void Chat::take_up(const SessionPtr& session, Seq told) {
  outbox->wait_first();
  questions_.doubt_all();
  follow(session, told > 0 ? told : session->state().last);
  stir();
  channel_->take_up(session, sender());
}

void Chat::follow(const SessionPtr& session, Seq told) {
  channel_->ledger.set_told(id_, told);
  session_ = session;
  told_ = told;
  awaits_idle_ = false;
  left_ = {};
  session->audience.join(*this);
  net::spawn(tick(weak_from_this(), left_.get_token()));
}

void Chat::leave() {
  if (!session_) return;
  left_.request_stop();
  session_->audience.leave(*this);
  progress_ = {};
  channel_->release(session_);
}

void Chat::tell(std::string_view /*session*/, const event::Event& event, Seq /*seq*/) {
  if (const auto* notice = std::get_if<event::Notice>(&event)) progress_.set_notice(notice->text);
  if (const auto* call = std::get_if<event::CallMade>(&event)) progress_.add_step(call->title);
  if (std::holds_alternative<event::CallMade>(event) || std::holds_alternative<event::State>(event)) stir();
}

bool Chat::ask(std::string_view /*session*/, session::QuestionId id, const event::Question& question,
               session::OnAnswer on_answer) {
  questions_.add(id, Asking(question, session_->cwd()), std::move(on_answer));
  stir();
  return true;
}

void Chat::withdraw(session::QuestionId id) {
  questions_.withdraw(id);
  stir();
}

// Later, as a client may not call back into its session.
void Chat::stir() {
  if (std::exchange(is_stirred_, true)) return;
  net::post([weak = weak_from_this()] {
    const auto self = weak.lock();
    if (!self) return;
    self->is_stirred_ = false;
    try {
      self->update();
    } catch (const Error& error) {
      self->channel_->report(error);
    }
  });
}

void Chat::update() {
  for (const Heard& heard : std::exchange(held_, {})) {
    if (questions_.is_being_posted()) {
      held_.push_back(heard);
    } else if (!channel_->ledger.heard(heard.id)) {
      hear(heard);
    }
  }
  if (!session_) return;
  catch_up();
  if (!session_->prompts.busy()) {
    channel_->ledger.set_told(id_, 0);
    return leave();
  }
  if (progress_.is_due() && outbox->manners().edits) progress_.show(*outbox);
  questions_.show_first(session_->id(), [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->stir();
  });
  if (std::exchange(awaits_idle_, true)) return;
  session_->prompts.when_idle([weak = weak_from_this()] {
    if (const auto self = weak.lock()) {
      self->awaits_idle_ = false;
      self->stir();
    }
  });
}

void Chat::catch_up() {
  if (!session_ || session_->state().last <= told_) return;
  const Seq last = session_->state().last;
  std::vector<std::string> texts;
  std::optional<Stop> ended;
  session_->store().read(session_->id(), {told_ + 1, last}, [&](Seq /*seq*/, const Entry& entry) {
    const auto* reply = std::get_if<AssistantMessage>(&entry);
    if (reply != nullptr && reply->stop != Stop::error) texts.push_back(reply->text);
    if (const auto* end = std::get_if<TurnEnd>(&entry)) {
      texts.push_back(remark_on(*end));
      ended = end->stop;
    }
  });
  channel_->ledger.database.transaction([&] {
    for (const std::string& text : texts) outbox->say(text);
    channel_->ledger.set_told(id_, last);
  });
  told_ = last;
  if (ended) progress_.end(*outbox, *ended);
}

net::Task<> Chat::tick(std::weak_ptr<Chat> weak, std::stop_token left) try {
  for (;;) {
    co_await net::sleep(std::chrono::seconds(3), left);
    const auto self = weak.lock();
    if (self->session_->activity() == event::Activity::running) self->progress_.show(*self->outbox);
  }
} catch (const Cancelled&) {
  co_return;
}

}  // namespace tenon::gateway
