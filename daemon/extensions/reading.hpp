// From a document to a skill, a command or an agent. No I/O.
#pragma once

#include "daemon/extensions/front_matter.hpp"
#include "daemon/extensions/specs.hpp"

namespace tenon::extensions {

// `known` has what the file's place tells: its name, scope and path. What is ignored is added to `warnings`.
// All throw BadInput.
Skill read_command(const Document& document, Spec known, std::vector<std::string>& warnings);
Skill read_skill(const Document& document, Spec known, std::vector<std::string>& warnings);
AgentSpec read_agent(const Document& document, Spec known, bool replaces_system, std::vector<std::string>& warnings);

// A line for each thing in it that a project may have only once it is trusted.
std::vector<std::string> guarded_lines(const Skill& skill);
std::vector<std::string> guarded_lines(const AgentSpec& agent);

}  // namespace tenon::extensions
