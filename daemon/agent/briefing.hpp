#pragma once

#include "daemon/agent/instructions.hpp"
#include "daemon/config/config.hpp"
#include "daemon/session/session.hpp"

namespace tenon::agent {

// What a turn reads from disk before it starts.
struct Surroundings {
  config::Config config;
  Instructions instructions;

  // Blocks. Throws Error if the folder is gone or the config is broken.
  static Surroundings read(const Home& home, const fs::path& cwd);
};

// Decides whom a turn talks to, and logs what they must be told beside the conversation.
// The prompt only grows: whatever changes after the prefix was logged is appended as a note.
class Briefing {
 public:
  // Gives the session the prompt's origin if it has none, or if its own lacks the model's key.
  Briefing(session::Session& session, Surroundings surroundings, std::shared_ptr<const session::Origin> offered);

  const config::Config& config() const { return surroundings_.config; }
  const providers::Model& model() const { return model_; }
  const Environment& environment() const { return origin_->environment; }

  // Before the user's message.
  void open_turn();
  // Before each request: follows a change of model or mode.
  void catch_up();

  // The folders below the session's that lead to these, and have not been looked at for instructions.
  std::vector<fs::path> unvisited(const std::set<fs::path>& folders);
  void add_instructions(const fs::path& folder, const Instructions& instructions);

  // Drops earlier reasoning, and earlier media too if asked.
  void new_prefix(bool drop_media);

 private:
  void choose_model();
  void note(const std::string& topic, const std::string& text);
  void warn(const std::vector<std::string>& warnings);

  session::Session& session_;
  Surroundings surroundings_;
  std::shared_ptr<const session::Origin> offered_;
  std::shared_ptr<const session::Origin> origin_;
  std::string chosen_;  // The setting that model_ came from.
  providers::Model model_;
  std::set<fs::path> visited_;
};

}  // namespace tenon::agent
