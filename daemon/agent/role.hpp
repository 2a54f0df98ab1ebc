// The start of the system text: who the model is, and which skills it has. No I/O.
#pragma once

#include "daemon/extensions/catalogue.hpp"
#include "protocol/types/conversation.hpp"
#include "providers/model.hpp"

namespace tenon::agent {

struct Role {
  const extensions::Catalogue& catalogue;
  const extensions::AgentSpec& agent;
  const providers::Model& model;
  fs::path project;

  std::string text(const std::vector<ToolSpec>& tools) const;

  // What the model must be told because files have changed since this prefix was made. Empty if nothing.
  // `told_before`: an earlier note must be put right, even if all is again as in the prefix.
  std::string news_of_agent(const Prefix& prefix, bool told_before) const;
  std::string news_of_skills(const Prefix& prefix, bool told_before) const;
};

// Leaves out those that the agent may not use, and `skill` if there is none to load.
void choose_tools(std::vector<ToolSpec>& tools, const extensions::Catalogue& catalogue,
                  const extensions::AgentSpec& agent);

// What the model is told of a style of replies. Empty for any but "brief" and "thorough".
std::string_view style_note(std::string_view style);

// The name of the agent that it was made for.
std::string_view agent_in(const Prefix& prefix);

}  // namespace tenon::agent
