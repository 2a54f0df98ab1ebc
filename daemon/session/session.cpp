// The log: loading it, adding to it, and what the model gets of it. The rest is in session_live and session_ends.cpp.
#include "daemon/session/session.hpp"

#include "daemon/config/config.hpp"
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
      runner_(std::make_unique<tools::Runner>()),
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

Session::~Session() = default;

storage::SessionRow Session::row() const {
  storage::SessionRow row = row_;
  row.last_line = last_line_;
  return row;
}

void Session::append(const Entry& entry) {
  secrets.are_in(entry) ? commit(secrets.hidden(entry), nullptr) : commit(entry, nullptr);
}

void Session::accept(const Prompt& prompt, const UserMessage& message) {
  commit(secrets.hidden(Entry(message)), &prompt);
  prompt.sender.accepted(message.id);
  prompts.follow(prompt.sender);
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
