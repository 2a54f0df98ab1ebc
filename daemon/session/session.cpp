#include "daemon/session/session.hpp"

#include "daemon/config/config.hpp"
#include "daemon/log.hpp"
#include "daemon/session/transcript.hpp"
#include "daemon/session/typed.hpp"
#include "daemon/session/window.hpp"
#include "protocol/types/extension.hpp"
#include "protocol/types/session_methods.hpp"
#include "protocol/types/text.hpp"
#include "storage/recency.hpp"
#include "tools/shell/container.hpp"
#include "tools/shell/runner.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::session {
namespace {

constexpr std::string_view cut_short = "tenon stopped in the middle of this turn.";

// Workers read the id and the folder meanwhile, so those are not written over with the same text.
void update_row(storage::SessionRow& row, storage::SessionRow next) {
  if (row.cwd != next.cwd) row.cwd = std::move(next.cwd);
  row.title = std::move(next.title);
  row.outcome = std::move(next.outcome);
  row.updated = next.updated;
  row.started = next.started;
  row.last_line = std::move(next.last_line);
}

}  // namespace

Session::Session(storage::Store& store, storage::SessionRow row)
    : audience(row.id),
      prompts(store.database(), row.id, audience),
      store_(store),
      row_(std::move(row)),
      workspace_(std::make_unique<tools::Workspace>(tools::Workspace::Options{.root = row_.cwd})),
      runner_(std::make_unique<tools::Runner>("/proc/self/exe")),
      last_line_(row_.last_line),
      draft_(store, row_.id) {
  if (store_.last(id()) == 0) return;
  load();
  prompts.load();
}

void Session::load() {
  const std::vector<storage::Span> line = store_.line(id());
  auto span = line.begin();
  state_ = {};
  history_.reset();
  workspace_->forget_seen();
  store_.read(id(), {}, [&](Seq seq, const Entry& entry) {
    while (span->last < seq) ++span;  // The last one has no end.
    seq < span->first ? state_.apply(seq, entry, false) : apply(seq, entry);
  });
  if (state_.rewrite_seq > 0) recount();
  if (!state_.in_turn) return;
  store_.read_line_backwards(id(), state_.last + 1, [&](Seq /*seq*/, const Entry& entry) {
    last_line_ = last_line_of(entry);
    return last_line_.empty();
  });
}

void Session::recount() {
  std::int64_t bytes = bytes_of(state_.prefix);
  read_window(store_, id(), state_, [&](Seq /*seq*/, const Entry& entry) { bytes += bytes_of(entry); });
  state_.recount(bytes);
}

void Session::recover() {
  if (!state_.in_turn) return;
  try {
    draft_.recover();
    if (state_.open_calls.empty()) draft_.begin(next_reply_id());
    mend();
  } catch (const Error& error) {  // It can still be read. The next prompt tries again.
    log::warn("session {}: {}", id(), error.what());
  }
}

Session::~Session() = default;

storage::SessionRow Session::row() const {
  storage::SessionRow row = row_;
  row.last_line = last_line_;
  return row;
}

event::Activity Session::activity() const {
  const bool works = prompts.busy() && (state_.in_turn || has_chore_);
  if (!works && (family.errands.empty() || !audience.is_asked())) return event::Activity::idle;
  return audience.is_asked() ? event::Activity::requires_action : event::Activity::running;
}

event::State Session::state_event() const {
  return {activity(), activity() == event::Activity::idle ? state_.last_end : std::nullopt};
}

void Session::append(const Entry& entry) {
  secrets.are_in(entry) ? commit(secrets.hidden(entry), nullptr) : commit(entry, nullptr);
}

void Session::accept(const Prompt& prompt, const UserMessage& message) {
  commit(secrets.hidden(Entry(message)), &prompt);
  prompt.sender.accepted(message.id);
  prompts.follow(prompt.sender);
}

void Session::refuse(Prompt prompt, const std::exception& error) {
  const bool was_queued = prompt.stored;
  if (prompts.refuse(std::move(prompt), error))
    conclude({Stop::error, std::string("A queued message is held: ") + error.what()});
  if (was_queued) audience.tell(event::State{event::Activity::idle});  // For those who saw it leave the queue.
}

// For an end that is in no log.
void Session::conclude(const TurnEnd& end) {
  last_line_ = end.error ? secrets.hidden(last_line_of(end)) : last_line_;
  try {
    save(row_after(end));
  } catch (const Error& error) {
    log::warn("session {}: {}", id(), error.what());
  }
}

void Session::inform(Note note) {
  news_.push_back(std::move(note));
  if (!state_.in_turn) take_news();
  family.stir();
}

void Session::take_news() {
  for (; !news_.empty(); news_.erase(news_.begin())) append(news_.front());
}

void Session::set_title(std::string title) {
  storage::SessionRow row = row_;
  row.title = secrets.hidden(std::move(title));
  save(std::move(row));
  audience.tell(event::Title{row_.title});
}

void Session::move_to(const std::string& folder) {
  storage::SessionRow row = row_;
  row.cwd = folder;
  append(Setting{"folder", folder});
  save(std::move(row));
  workspace_->configure({.root = folder});
}

void Session::save(storage::SessionRow row) {
  store_.save(row);
  update_row(row_, std::move(row));
  changed();
}

void Session::changed() const {
  if (on_change) on_change();
}

void Session::commit(const Entry& entry, const Prompt* accepted) {
  const Seq seq = state_.last + 1;
  const bool ends_reply = std::holds_alternative<AssistantMessage>(entry);
  const bool is_first_message = accepted != nullptr && state_.turn_seq == 0;
  const std::string line = last_line_of(entry);
  if (!line.empty()) last_line_ = line;
  storage::SessionRow row = row_after(entry);
  store_.database().transaction([&] {
    store_.append(id(), seq, entry);
    if (row.updated != row_.updated) store_.save(row);
    if (ends_reply) draft_.erase_saved();
    if (accepted != nullptr) prompts.forget(*accepted);
  });
  const bool titled = row.title != row_.title;
  update_row(row_, std::move(row));
  if (ends_reply) draft_.reset();
  if (std::holds_alternative<ToolResult>(entry)) {
    output_ = {};
    held_output_.clear();
  }
  std::holds_alternative<Branch>(entry) ? load() : apply(seq, entry);
  if (state_.rewrite_seq == seq) recount();
  if (!line.empty()) changed();

  if (audience.empty()) return;
  const Client* no_echo = accepted != nullptr ? accepted->sender.no_echo.lock().get() : nullptr;
  events_of(entry, true, workspace(), [&](const event::Event& event) { audience.tell(event, seq, no_echo); });
  if (titled) audience.tell(event::Title{row_.title});
  if (is_first_message) audience.tell(event::extension(method::GoalChanged{state_.goal()}));
}

void Session::apply(Seq seq, const Entry& entry) {
  state_.apply(seq, entry);
  if (const auto* result = std::get_if<ToolResult>(&entry)) {
    for (const SeenFile& file : result->seen) workspace_->remember(file);
  }
  if (std::holds_alternative<Prefix>(entry) || state_.rewrite_seq == seq) history_.reset();
  if (history_) history_->add(seq, entry);
}

storage::SessionRow Session::row_after(const Entry& entry) const {
  storage::SessionRow row = row_;
  if (const auto* message = std::get_if<UserMessage>(&entry)) {
    if (row.title.empty()) row.title = summary(typed_text(*message), 80);
    if (row.title.empty()) row.title = "(attachment)";
    row.outcome = "failed";
    if (!message->steers) row.started = storage::newest_time(store_);
  } else if (const auto* end = std::get_if<TurnEnd>(&entry)) {
    row.outcome = end->stop == Stop::end ? "done" : "failed";
    if (end->stop == Stop::cancelled) row.outcome = "idle";
    if (!prompts.busy() && end->stop == Stop::error) return row;  // Mending is no news: it keeps its place in lists.
  } else {
    return row;
  }
  row.last_line = std::holds_alternative<TurnEnd>(entry) ? last_line_ : std::string(cut_short);
  row.updated = storage::newest_time(store_);
  return row;
}

void Session::attach(Client& client, std::optional<Seq> replay_from) {
  const auto tell = [&](const event::Event& event, Seq seq = 0) { client.tell(id(), event, seq); };
  if (replay_from > 1 && replay_from <= state_.branch_seq) {
    tell(event::extension(method::LineChanged{state_.branch, true}));
    replay_from = 1;
  }
  if (replay_from) {
    store_.read_line(id(), *replay_from, [&](Seq seq, const Entry& entry) {
      events_of(entry, false, workspace(), [&](const event::Event& event) { tell(event, seq); });
    });
  }
  const AssistantMessage& reply = draft_.message();
  if (!reply.reasoning.empty()) tell(event::Reply{reply.id, true, reply.reasoning, true});
  if (!reply.text.empty()) tell(event::Reply{reply.id, false, reply.text, true});
  if (replay_from && !output_.id.empty()) tell(event::CallOutput{output_.id, output_.recent, output_.recent});
  if (replay_from) tell(event::ReplayComplete{});
  tell_standing(tell, replay_from && *replay_from <= 1);
  tell(state_event());
  audience.join(client);
}

void Session::tell_standing(const std::function<void(const event::Event&)>& tell, bool replayed) const {
  if (!row_.title.empty()) tell(event::Title{row_.title});
  if (!replayed && !state_.todos.empty()) tell(event::Todos{state_.todos});
  if (const std::int64_t size = window_of(state_); size > 0)
    tell(event::ContextUse{state_.tokens(), size, state_.usage});
  tell(event::extension(method::GoalChanged{state_.goal()}));
  for (const std::string& message : state_.omitted) tell(event::extension(method::Omit{"", message}));
  tell(event::extension(prompts.shown()));
}

QuestionId Session::ask(event::Question question, OnAnswer on_answer) {
  if (!audience.is_asked()) audience.tell(event::State{event::Activity::requires_action});
  const QuestionId id = audience.ask(secrets.hidden(std::move(question)),
                                     [this, on_answer = std::move(on_answer)](std::optional<event::Answer> answer) {
                                       if (!audience.is_asked()) audience.tell(event::State{activity()});
                                       changed();
                                       on_answer(std::move(answer));
                                     });
  changed();
  return id;
}

void Session::notify(std::string text) const { audience.tell(event::Notice{secrets.hidden(to_utf8(std::move(text)))}); }

void Session::equip(const config::Config& config) {
  Environment environment = origin->environment;
  if (family.errands.empty()) {  // They use it from workers.
    workspace_->configure({cwd(), variable(environment, "HOME"), origin->umask, config.encoding.value_or(""),
                           variable(environment, "XDG_CONFIG_HOME")});
  }
  for (const auto& [name, value] : config.env) environment[name] = value;
  std::erase_if(environment, [&](const auto& each) {
    return providers::is_key_variable(each.first, config.providers) || secrets.are_in(each.second);
  });
  std::shared_ptr<const tools::Container> container;
  if (const auto& wanted = config.container; wanted && config.uses_container()) {
    Environment variables(config.env.begin(), config.env.end());
    std::erase_if(variables, [&](const auto& each) { return !environment.contains(each.first); });
    container = std::make_shared<const tools::Container>(
        tools::Container{wanted->image, wanted->program.value_or(""), wanted->arguments, variables, cwd(),
                         store().database().path().parent_path() / "run"});
  }
  runner_->configure(std::move(environment), origin->umask, std::move(container));
}

void Session::extend_reply(bool reasoning, std::string_view text) {
  if (reasoning != holds_reasoning_) release_held_reply();
  holds_reasoning_ = reasoning;
  show_reply(reasoning, secrets.pass(held_reply_, text));
}

// It follows from the log, so that the next daemon can take back a reply that clients saw and a crash lost.
std::string Session::next_reply_id() const { return fingerprint(id() + std::to_string(state_.replies)).substr(0, 16); }

void Session::release_held_reply() { show_reply(holds_reasoning_, std::exchange(held_reply_, "")); }

void Session::show_reply(bool reasoning, std::string_view text) {
  if (text.empty()) return;
  if (draft_.message().id.empty()) draft_.begin(next_reply_id());
  draft_.extend(reasoning, text);
  audience.tell(event::Reply{draft_.message().id, reasoning, std::string(text)});
}

void Session::discard_reply() {
  held_reply_.clear();
  const AssistantMessage& reply = draft_.message();
  if (!reply.id.empty() || reply.usage.input > 0) {
    append(AssistantMessage{.id = next_reply_id(),
                            .asked_of = reply.asked_of,
                            .usage = reply.usage,
                            .stop = Stop::error,
                            .time = reply.time});
  }
  draft_.erase_saved();
  draft_.reset();
}

void Session::log_reply(AssistantMessage& reply) {
  release_held_reply();
  reply.text = secrets.hidden(std::move(reply.text));
  reply.id = next_reply_id();
  std::unordered_set<std::string> taken;
  for (ToolCall& call : reply.calls) {
    if (call.id.empty() || state_.call_ids.contains(call.id) || taken.contains(call.id))
      call.id = "call_" + random_id();
    taken.insert(call.id);
  }
  // A call that was written as text has been taken out of it.
  if (reply.text != draft_.message().text) audience.tell(event::Reply{reply.id, false, reply.text, true});
  append(reply);
}

void Session::show_output(const std::string& call, std::string text) {
  constexpr std::size_t kept = 8'192;
  text = secrets.pass(held_output_, text);
  if (text.empty()) return;
  const std::string all = (output_.id == call ? output_.recent : "") + text;
  output_ = {call, std::move(text), std::string(tail(all, kept))};
  audience.tell(output_);
}

TurnEnd Session::end_turn(TurnEnd end) {
  end = std::get<TurnEnd>(secrets.hidden(Entry(std::move(end))));
  end.usage = state_.turn_usage;
  try {
    if (end.stop == Stop::error) {
      close_turn(end, ToolResult::interrupted("The turn failed before this call's result was saved. It may have had "
                                              "effects: check before you repeat it."));
    } else {
      close_turn(end, ToolResult::interrupted("Never started: the turn was stopped before this call."));
    }
  } catch (const Error& failure) {
    end.stop = Stop::error;
    end.error = failure.what();
    state_.last_end = end;
  }
  audience.tell(event::State{event::Activity::idle, end}, state_.in_turn ? 0 : state_.last);
  prompts.end_turn(end);
  changed();
  return end;
}

void Session::begin_chore(const Prompt& prompt) {
  prompts.forget(prompt);
  prompt.sender.accepted(prompt.message.id);
  prompts.follow(prompt.sender);
  has_chore_ = true;
  audience.tell(state_event());
  changed();
}

void Session::end_chore(const TurnEnd& end) {
  has_chore_ = false;
  output_ = {};
  held_output_.clear();
  audience.tell(event::State{event::Activity::idle, end});
  prompts.end_turn(end);
  conclude(end);
}

void Session::mend() {
  if (!state_.in_turn) return;
  TurnEnd end{Stop::error, std::string(cut_short)};
  close_turn(end, ToolResult::interrupted("tenon stopped before this call's result was saved. It may have had effects: "
                                          "check before you repeat it."));
}

void Session::close_turn(TurnEnd& end, const ToolResult& for_open_calls) {
  release_held_reply();
  if (AssistantMessage partial = draft_.message(); !partial.id.empty() || partial.usage.input > 0) {
    partial.id = next_reply_id();
    partial.stop = end.stop == Stop::cancelled ? Stop::cancelled : Stop::error;
    append(partial);
  }
  while (!state_.open_calls.empty()) {
    ToolResult result = for_open_calls;
    result.call = state_.open_calls.front();
    append(result);
  }
  take_news();
  end.usage = state_.turn_usage;
  append(end);
}

void Session::stop_work(std::function<void()> done) {
  prompts.cancel_all();
  for (std::stop_source& errand : family.errands) errand.request_stop();
  prompts.when_idle([this, done = std::move(done)] {
    for (const tools::Job& job : runner_->jobs()) runner_->stop_job(job.id);
    done();
  });
}

providers::Request Session::request(const providers::Model& model) {
  if (!history_ || history_->model() != model) history_ = history_for(model);
  return history_->request();
}

History Session::history_for(const providers::Model& model) const {
  History history(model, state_.prefix, state_.prefix_seq, id());
  read_window(store_, id(), state_, [&](Seq seq, const Entry& entry) { history.add(seq, entry); });
  return history;
}

}  // namespace tenon::session
