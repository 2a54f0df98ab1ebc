#pragma once

#include "daemon/agent/instructions.hpp"
#include "daemon/extensions/catalogue.hpp"
#include "daemon/session/session.hpp"

namespace tenon::agent {

// Logs what the model must be told beside the conversation.
// The prompt only grows: whatever changes after the prefix was logged is appended as a note.
class Briefing {
 public:
  Briefing(session::Session& session, Instructions instructions, std::shared_ptr<const extensions::Catalogue> catalogue,
           std::string shelf_line)
      : session_(session),
        instructions_(std::move(instructions)),
        catalogue_(std::move(catalogue)),
        shelf_line_(std::move(shelf_line)) {}

  const extensions::Catalogue& catalogue() const { return *catalogue_; }
  // The session's. Throws BadInput if its file is gone or broken, as another agent might have more rights.
  const extensions::AgentSpec& agent() const;

  // Before the user's message.
  void open_turn(const providers::Model& model);
  // Before each request: follows a change of model, agent, mode or style.
  void catch_up(const providers::Model& model);

  // Before calls run: gives policy the mode of the agent.
  void narrow();

  // The folders below the session's that lead to these, and have not been looked at for instructions.
  std::vector<fs::path> unvisited(const std::set<fs::path>& folders);
  void add_instructions(const fs::path& folder, const Instructions& instructions, const providers::Model& model);

  bool has_project_instructions() const;

  // Drops earlier reasoning, and earlier media too if asked.
  void new_prefix(const providers::Model& model, bool drop_media = false);

 private:
  void note(const std::string& topic, const std::string& text);
  void tell_of_files(const providers::Model& model);
  void set(const std::string& name, const std::string& value);
  void warn(const Instructions& instructions, const providers::Model& model);

  session::Session& session_;
  Instructions instructions_;
  std::shared_ptr<const extensions::Catalogue> catalogue_;
  std::string shelf_line_;
  mutable const extensions::AgentSpec* agent_ = nullptr;
  std::set<fs::path> visited_;
};

}  // namespace tenon::agent
