// What the model is told of skills and agents. No I/O.
#pragma once

#include "daemon/extensions/catalogue.hpp"
#include "daemon/extensions/filling.hpp"

namespace tenon::extensions {

Placeholders folders_of(const Spec& spec, const fs::path& project);

// Those that every kind of file has: its folders, and the templates of documents.
Placeholders placeholders_of(const Spec& spec, const Catalogue& catalogue, const fs::path& project);

// An agent's prompt, with the text of its skills. Variables that change, such as {{date}}, are left in it.
std::string agent_prompt(const AgentSpec& agent, const Catalogue& catalogue, const fs::path& project);

struct Filled {
  std::string text;
  std::vector<std::string> snippets;  // The text refers to their outputs by number, from 1.
};

// Arguments that no placeholder takes follow the text.
Filled skill_prompt(const Skill& skill, const std::string& arguments, Placeholders placeholders);

// A line for each skill that the model may load, within `room` bytes in all: first the descriptions are cut, then the
// list. `with_files` is for a model that has no tool to load them with.
std::vector<std::string> skill_lines(const Catalogue& catalogue, std::size_t room, bool with_files = false);

// The lines of the few skills whose names and descriptions have the most of these words.
std::string skills_matching(const Catalogue& catalogue, std::string_view words);

}  // namespace tenon::extensions
