#pragma once

#include "daemon/session/audience.hpp"
#include "daemon/session/draft.hpp"
#include "daemon/session/family.hpp"
#include "daemon/session/history.hpp"
#include "daemon/session/prompts.hpp"
#include "daemon/session/secrets.hpp"
#include "daemon/session/state.hpp"

namespace tenon::agent {
class Throttle;
}

namespace tenon::config {
struct Config;
}

namespace tenon::tools {
class Runner;
class Workspace;
}  // namespace tenon::tools

namespace tenon::session {

// A session in memory. Everything goes through its log: an entry is committed, then applied, then told to clients.
// It belongs to the event loop's thread; only its workspace and runner may be used from workers.
class Session {
 public:
  Session(storage::Store& store, storage::SessionRow row);
  ~Session();

  const std::string& id() const { return row_.id; }
  const std::string& cwd() const { return row_.cwd; }
  const State& state() const { return state_; }
  storage::SessionRow row() const;  // With what it is doing now.
  event::Activity activity() const;
  storage::Store& store() const { return store_; }
  tools::Workspace& workspace() const { return *workspace_; }
  tools::Runner& runner() const { return *runner_; }

  // With its keys hidden. Throws Error, with nothing changed, if it cannot be stored.
  void append(const Entry& entry);
  // Logs a prompt's message, takes the prompt off the queue, and tells its sender.
  void accept(const Prompt& prompt, const UserMessage& message);
  void refuse(Prompt prompt, const std::exception& error);  // One whose turn had come.

  // Logs a note as soon as the model can take one: at once, or after the results of the calls under way.
  void inform(Note note);

  void set_title(std::string title);
  void move_to(const std::string& folder);  // Only while no turn runs.

  // Sends the entries from `replay_from` on, if that is given, then whatever is in flight, then live events.
  void attach(Client& client, std::optional<Seq> replay_from);
  QuestionId ask(event::Question question, OnAnswer on_answer);
  void notify(std::string text) const;

  // Logs the notes that have waited.
  void take_news();
  const std::vector<Note>& news() const { return news_; }

  // Gives the tools what they need of `origin` and the config. Only while none runs.
  void equip(const config::Config& config);

  // Streams a reply to the clients. It ends by being logged or discarded.
  void extend_reply(bool reasoning, std::string_view text);
  void bill_reply(const AssistantMessage& priced) { draft_.bill(priced); }  // For one that will not be whole.
  void discard_reply();
  void log_reply(AssistantMessage& reply);  // Gives it and its calls their ids.

  void show_output(const std::string& call, std::string text);

  // Logs what is left of the reply, a result for each open call, and the end. Clients are told even if that fails.
  TurnEnd end_turn(TurnEnd end);
  // Ends the turn that a crash or a failed write left open in the log, if there is one.
  void mend();
  // The same for a session that has just been loaded: also takes up what the dead daemon left of a reply or an edit.
  void recover();

  // Shows the session as running, for work that is no turn, and then as idle with this end.
  void begin_chore(const Prompt& prompt);
  void end_chore(const TurnEnd& end);

  // Cancels its prompts and ends its jobs. `done` is called when no turn runs.
  void stop_work(std::function<void()> done);

  // The conversation for this model, under the logged prefix.
  providers::Request request(const providers::Model& model);
  History history_for(const providers::Model& model) const;  // A copy to add to.

  Audience audience;
  Family family;
  Prompts prompts;
  Secrets secrets;
  std::string announced;                              // A fingerprint of the commands that its clients were told of.
  std::shared_ptr<const Origin> origin;               // Null after a restart, until a prompt brings one.
  std::shared_ptr<agent::Throttle> throttle;          // Set while it is at work as an item of a batch.
  std::function<void(const event::Event&)> tell_all;  // Its own clients, and those that watch all sessions.
  std::function<void()> on_change;                    // Of what a list of sessions shows.

 private:
  void load();
  void recount();
  void commit(const Entry& entry, const Prompt* accepted);
  void save(storage::SessionRow row);
  void conclude(const TurnEnd& end);
  void changed() const;
  void tell_standing(const std::function<void(const event::Event&)>& tell, bool replayed) const;
  std::string next_reply_id() const;
  void show_reply(bool reasoning, std::string_view text);
  void release_held_reply();
  void apply(Seq seq, const Entry& entry);
  storage::SessionRow row_after(const Entry& entry) const;
  void close_turn(TurnEnd& end, const ToolResult& for_open_calls);
  event::State state_event() const;

  storage::Store& store_;
  storage::SessionRow row_;
  std::unique_ptr<tools::Workspace> workspace_;
  std::unique_ptr<tools::Runner> runner_;
  State state_;
  std::vector<Note> news_;
  std::string last_line_;
  bool has_chore_ = false;
  Draft draft_;
  std::optional<History> history_;
  event::CallOutput output_;  // Of the running call.

  // What may be the start of a key, in each kind of live text.
  std::string held_output_;
  std::string held_reply_;
  bool holds_reasoning_ = false;
};

}  // namespace tenon::session
