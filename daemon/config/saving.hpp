// Changes to the files of settings. All block, and throw Error with the file left as it was.
#pragma once

#include <functional>

#include "daemon/config/guarded.hpp"

namespace tenon::config {

// `change` gets valid text, and returns the new. False if that is the same.
bool change_file(const fs::path& file, const std::function<std::string(std::string)>& change, mode_t umask = 077);

// Changes the project's `file`, which is .tenon/config.json or .mcp.json. What the user sets in a project that they
// trust is trusted too.
void change_project(const Home& home, const fs::path& project, const Environment& environment, const fs::path& file,
                    const std::function<std::string(std::string)>& change);

// Changes what the user has decided about the project.
void change_record(const Home& home, const fs::path& project, const std::function<std::string(std::string)>& change);

// `list` is "allow", "ask" or "deny".
void save_project_rules(const Home& home, const fs::path& project, const std::string& list,
                        const std::vector<std::string>& rules);

// For the project's settings as they were when they had this digest.
void save_trust(const Home& home, const fs::path& project, const std::string& digest, Trust trust);

}  // namespace tenon::config
