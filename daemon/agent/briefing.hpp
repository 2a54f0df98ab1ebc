#pragma once

#include "daemon/agent/instructions.hpp"
#include "daemon/session/session.hpp"

namespace tenon::agent {

// Logs what the model must be told beside the conversation.
// The prompt only grows: whatever changes after the prefix was logged is appended as a note.
class Briefing {
 public:
  Briefing(session::Session& session, Instructions instructions)
      : session_(session), instructions_(std::move(instructions)) {}

  // Before the user's message.
  void open_turn(const providers::Model& model);
  // Before each request: follows a change of model or mode.
  void catch_up(const providers::Model& model);

  // The folders below the session's that lead to these, and have not been looked at for instructions.
  std::vector<fs::path> unvisited(const std::set<fs::path>& folders);
  void add_instructions(const fs::path& folder, const Instructions& instructions, const providers::Model& model);

  bool has_project_instructions() const;

  // Drops earlier reasoning, and earlier media too if asked.
  void new_prefix(const providers::Model& model, bool drop_media = false);

 private:
  void note(const std::string& topic, const std::string& text);
  void warn(const Instructions& instructions, const providers::Model& model);

  session::Session& session_;
  Instructions instructions_;
  std::set<fs::path> visited_;
};

}  // namespace tenon::agent
