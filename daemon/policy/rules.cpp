#include "daemon/policy/rules.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>

#include <fmt/format.h>
#include <utf8proc.h>

#include "daemon/policy/modes.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/arguments.hpp"
#include "tools/toolbox.hpp"
#include "tools/workspace/replace.hpp"

namespace tenon::policy {
namespace {

constexpr std::size_t max_rule = 2000;
constexpr std::string_view wildcards = "*?[{\\";

bool fits(std::string_view pattern, std::string_view text) {
  const std::size_t first = pattern.find('*');
  if (first == npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, first))) return false;
  text.remove_prefix(first);
  pattern.remove_prefix(first + 1);
  for (std::size_t star = 0; (star = pattern.find('*')) != npos; pattern.remove_prefix(star + 1)) {
    const std::size_t at = text.find(pattern.substr(0, star));
    if (at == npos) return false;
    text.remove_prefix(at + star);
  }
  return text.ends_with(pattern);
}

std::string without_quotes(std::string_view text) {
  std::string plain(text);
  std::erase_if(plain, [](char c) { return c == '\'' || c == '"'; });
  return plain;
}

std::string command_pattern(std::string_view written) {
  if (tools::comparable(written) != written) {
    throw BadInput("it has a typographic quote, dash or space; type it again, or put * in that place");
  }
  std::string pattern = without_quotes(written);
  if (pattern.ends_with(":*")) pattern.replace(pattern.size() - 2, 1, pattern.ends_with("/:*") ? "" : " ");
  const auto doubled = std::ranges::unique(pattern, [](char a, char b) { return a == ' ' && b == ' '; });
  pattern.erase(doubled.begin(), doubled.end());
  return pattern == "*" ? "" : pattern;
}

// Claude Code writes Skill(name *) for any arguments.
std::string skill_pattern(std::string_view written) {
  return written.empty() ? "*" : lowercase(written.substr(0, written.find(' ')));
}

// Rules for these are taken, and match nothing, so that lists from other agents can be pasted.
bool is_foreign_tool(std::string_view plain) {
  return is_one_of(
      plain, "websearch task agent todowrite askuserquestion exitplanmode slashcommand bashoutput killshell killbash");
}

Rule parsed(std::string_view text) {
  if (text.size() > max_rule || printable(text) != text || holds(text, "\n")) {
    throw BadInput(fmt::format("a rule is one line of at most {} bytes", max_rule));
  }
  // Text from a web page or a word processor would quietly match nothing.
  if (holds(text, "\u00A0")) throw BadInput("it has a no-break space; type it again, or put * in that place");
  const std::size_t open = text.find('(');
  const std::string_view name = trim(text.substr(0, open));
  if (name.empty() || holds_any(name, " ,):") || (open != npos && !text.ends_with(')'))) {
    throw BadInput("write a tool, then what it applies to in brackets, as in Bash(npm test *) or Read(.env*)");
  }
  const std::string_view inner = open == npos ? "" : trim(text.substr(open + 1, text.size() - open - 2));
  if (open != npos && inner.empty()) throw BadInput("the brackets are empty; leave them out to mean every use");

  Rule rule{std::string(text), Subject::tool, std::string(inner)};
  const std::string plain = tools::plain_name(name);
  if (is_one_of(plain, "bash shell")) return {rule.text, Subject::command, command_pattern(inner)};
  if (is_one_of(plain, "read grep glob ls")) rule.subject = Subject::read;
  if (is_one_of(plain, "edit write multiedit notebookedit applypatch")) rule.subject = Subject::edit;
  if (rule.subject != Subject::tool) {
    if (inner.starts_with('!')) throw BadInput("a path cannot start with !; deny rules win over allow rules");
    globs_of(rule, true, "/", "/");
    return rule;
  }
  if (is_one_of(plain, "webfetch fetch")) {
    if (inner.empty() || inner == "*") return {rule.text, Subject::domain};
    const std::string host = lowercase(trim(inner.substr(inner.find(':') + 1)));
    if (!lowercase(inner).starts_with("domain:") || host.empty() || holds_any(host, "/ ")) {
      throw BadInput("name a host, as in WebFetch(domain:example.com) or WebFetch(domain:*.example.com)");
    }
    return {rule.text, Subject::domain, host};
  }
  if (plain == "skill") return {rule.text, Subject::tool, fmt::format("skill({})", skill_pattern(inner))};
  if (is_foreign_tool(plain) && !tools::has_tool(plain))
    return {rule.text, Subject::tool, fmt::format("{}({})", plain, inner)};
  const bool is_mcp = lowercase(name).starts_with("mcp__");
  if (!is_mcp && !tools::has_tool(plain)) {
    throw BadInput(
        fmt::format("there is no tool {}; the usual ones are Bash, Read, Edit, WebFetch and mcp__SERVER", name));
  }
  if (!inner.empty() && inner != "*") throw BadInput(fmt::format("{} takes nothing in brackets", name));
  rule.pattern = is_mcp ? lowercase(name) : plain;
  if (is_mcp && rule.pattern.find("__", 5) == npos && !rule.pattern.ends_with('*')) rule.pattern += "__*";
  return rule;
}

// An accent is part of its letter as people type it, but apart from it in many names that come from a Mac.
std::set<std::string> unicode_spellings(const std::string& text) {
  std::set spellings{text};
  for (const auto normalise : {utf8proc_NFC, utf8proc_NFD}) {
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> other(
        normalise(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
    if (other) spellings.emplace(reinterpret_cast<const char*>(other.get()));
  }
  return spellings;
}

std::vector<PathGlob> globs_as_spelled(std::string_view pattern, bool narrows, const fs::path& project,
                                       const fs::path& home) {
  const auto relative = [&](std::size_t from) {
    return pattern.substr(std::min(pattern.find_first_not_of('/', from), pattern.size()));
  };
  if (pattern.empty()) return {{narrows ? "/" : project, ""}};
  if (pattern.starts_with("//")) return {{"/", relative(0)}};
  if (pattern == "~" || pattern.starts_with("~/")) {
    return home.empty() ? std::vector<PathGlob>() : std::vector<PathGlob>{{home, relative(1)}};
  }
  std::vector<PathGlob> globs{{project, relative(0)}};
  if (pattern.starts_with('/') && narrows) globs.emplace_back("/", relative(0));
  if (pattern.starts_with("**/") && narrows) globs.emplace_back("/", pattern);
  if (pattern.find('/') >= pattern.size() - 1 && !is_one_of(pattern, ". ./ .. ../ /")) {
    globs.emplace_back(narrows ? "/" : project, "**/" + std::string(pattern));
  }
  return globs;
}

}  // namespace

Rule parse_rule(std::string_view text) {
  try {
    return parsed(trim(text));
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("\"{}\" is no rule: {}", summary(text, 80), error.what()));
  }
}

bool matches(const Rule& rule, std::string_view text) {
  const std::string_view pattern = rule.pattern;
  if (pattern.empty()) return true;
  if (rule.subject == Subject::domain) {
    // 192.168.* is about addresses, and anyone can have a name such as 192.168.example.com.
    if (pattern[0] != '*' && holds_only(pattern, "0123456789.*") && !holds_only(text, "0123456789.")) return false;
    return fits(pattern, lowercase(text.substr(0, text.find_last_not_of('.') + 1)));
  }
  if (rule.subject == Subject::tool) {
    return fits(pattern, pattern.starts_with("mcp__") ? lowercase(text) : tools::plain_name(text));
  }
  const std::string plain = without_quotes(text);
  return fits(pattern, plain) || (pattern.ends_with(" *") && fits(pattern.substr(0, pattern.size() - 2), plain));
}

PathGlob::PathGlob(const fs::path& base, std::string_view pattern) : files_("") {
  while (pattern.ends_with('/') || pattern.ends_with("/**") || pattern == "**") {
    pattern = pattern.substr(0, pattern == "**" ? 0 : pattern.rfind('/'));
  }
  const std::size_t wild = pattern.find_first_of(wildcards);
  const std::size_t split = wild == npos ? pattern.size() : pattern.rfind('/', wild) + 1;
  start = (base / pattern.substr(0, split) / "").lexically_normal().parent_path();
  rest = pattern.substr(split);
  if (rest.empty()) return;
  files_ = tools::FilePattern("./" + rest + "{,/**}");
  if (holds_any(rest, "[{\\")) return;
  for (std::size_t at = 0; at < rest.size();) {
    const std::string piece = rest.substr(at, rest.find_first_of("*?/", at) - at);
    if (piece.size() > literal_.size()) literal_ = piece;
    at += piece.size() + 1;
  }
}

bool PathGlob::covers(const fs::path& path) const {
  if (!is_inside(path, start) || !holds(path.native(), literal_)) return false;
  return rest.empty() || files_.matches(std::string_view(path.native()).substr(start.native().size()));
}

bool PathGlob::may_cover_below(const fs::path& folder) const {
  if (is_inside(start, folder)) return true;
  return is_inside(folder, start) &&
         (rest.empty() || files_.may_match_below(std::string_view(folder.native()).substr(start.native().size())));
}

std::vector<PathGlob> globs_of(const Rule& rule, bool narrows, const fs::path& project, const fs::path& home) {
  std::vector<PathGlob> globs;
  for (const std::string& pattern : narrows ? unicode_spellings(rule.pattern) : std::set{rule.pattern}) {
    std::ranges::move(globs_as_spelled(pattern, narrows, project, home), std::back_inserter(globs));
  }
  return globs;
}

}  // namespace tenon::policy
