// What comes with tenon. The texts are the Markdown files in built_in/.
#pragma once

#include <map>

#include "daemon/extensions/specs.hpp"

namespace tenon::extensions {

const std::vector<AgentSpec>& built_in_agents();
std::vector<Skill> built_in_commands();
std::map<std::string, std::string, std::less<>> built_in_templates();

}  // namespace tenon::extensions
