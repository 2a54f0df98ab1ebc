#include "daemon/policy/policy.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/policy/disk.hpp"
#include "protocol/net/reach.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::policy {
namespace {

using enum Verdict;

bool covers(const Rules::Placed& rule, const fs::path& path) {
  return std::ranges::any_of(rule.globs, [&](const PathGlob& glob) { return glob.covers(path); });
}

// What may not be read may not be edited either, as an edit shows it.
const Rule* narrowing(const Rules& rules, Access access, const fs::path& written, const fs::path& real) {
  if (access == Access::list) return nullptr;
  const auto applies = [&](const Rules::Placed& rule) {
    return covers(rule, real) || (written.native() != real.native() && covers(rule, written));
  };
  const Rule* rule = rules.find(Subject::read, applies);
  return rule == nullptr && access == Access::edit ? rules.find(Subject::edit, applies) : rule;
}

// A project may lie in one of tenon's folders without sharing its secrets.
bool is_own(const Policy& policy, const fs::path& path) {
  return std::ranges::any_of(policy.places.own, [&](const fs::path& own) {
    return is_inside(path, own) &&
           !(own != policy.project() && is_inside(policy.project(), own) && is_inside(path, policy.project()));
  });
}

bool keeps_secrets(const Policy& policy, const fs::path& path) {
  return policy.places.credentials.hold(path.native()) || is_own(policy, path) ||
         (is_secret(path) && !disk::is_folder(path));
}

// A rule opens a secret only if it is about that secret: Read(.env*) does, and Read(**) does not.
bool names_a_secret(const Policy& policy, const Rules::Placed& rule) {
  return std::ranges::any_of(rule.globs, [&](const PathGlob& glob) {
    const std::string rest = glob.rest.substr(0, glob.rest.find_last_not_of('*') + 1);
    return keeps_secrets(policy, rest.empty() ? glob.start : glob.start / rest);
  });
}

// Programs run what these say, later and unconfined.
bool configures_programs(const Policy& policy, const fs::path& path) {
  if (std::ranges::count(policy.places.scripts, path) > 0) return true;
  const std::size_t skipped = is_inside(path, policy.project()) ? policy.project().native().size() : 0;
  const std::string names = lowercase(std::string_view(path.native()).substr(skipped)) + '/';
  return any_word("/.git/ /.tenon/ /.claude/ /.agents/", [&](std::string_view name) { return holds(names, name); }) ||
         names.ends_with("/.mcp.json/") || is_own(policy, path);
}

// A design, plan, review or note of progress: nothing reads these as settings or instructions.
bool is_document(const Policy& policy, const fs::path& path) {
  const fs::path folder = path.parent_path();
  return path.extension() == ".md" && folder.parent_path() == policy.project() / ".tenon" &&
         is_one_of(folder.filename().native(), "designs plans progress reviews") &&
         !is_one_of(lowercase(path.stem().native()), "agents claude") && !is_own(policy, path);
}

bool is_skills_file(const Policy& policy, const fs::path& path) {
  return policy.is_of_skill && !is_secret(path) && !policy.places.credentials.hold(path.native()) &&
         policy.is_of_skill(path);
}

std::string rule_for(const Policy& policy, Access access, const fs::path& path, bool alone) {
  const std::string_view tool = access == Access::edit ? "Edit" : "Read";
  if (!alone && is_inside(path, policy.project())) return fmt::format("{}(./**)", tool);
  const fs::path folder = disk::is_folder(path) ? path : path.parent_path();
  alone |= folder != path && (is_one_of(folder.native(), "/ /etc") || is_inside(folder, "/proc") ||
                              is_inside(policy.places.home, folder));
  if (!alone && (is_inside(folder, "/proc") || is_inside(policy.places.home, folder))) return "";
  const fs::path& named = alone ? path : folder;
  if (holds_any(named.native(), "*?[{\\")) return "";
  return fmt::format("{}({}{}{})", tool, is_inside(named, policy.project()) ? "./" : "/", policy.display(named),
                     alone ? "" : "/**");
}

// For what has neither files nor a command.
Ruling judge_named(const Policy& policy, Subject subject, const std::string& name, Ruling otherwise) {
  if (const Rule* rule = policy.deny.matching(subject, name)) return by_rule(refuse, *rule);
  if (const Rule* rule = policy.ask.matching(subject, name)) return by_rule(ask, *rule);
  if (const Rule* rule = policy.allow.matching(subject, name)) return by_rule(allow, *rule);
  return policy.mode == ModeId::bypass ? Ruling{} : std::move(otherwise);
}

// What trusts its neighbours is opened only by a rule about it: WebFetch(domain:10.0.*) is one, and WebFetch is not.
Ruling judge_host(const Policy& policy, const std::string& host) {
  Ruling asks{ask, Cause::elsewhere, "it reaches " + host, {}, {fmt::format("WebFetch(domain:{})", host)}};
  const net::Reach reach = net::reach_of(host);
  if (reach == net::Reach::open) return judge_named(policy, Subject::domain, host, std::move(asks));

  asks.cause = Cause::secret;
  asks.why += fmt::format(", which is on {}", net::words_for(reach));
  Ruling ruling = judge_named(policy, Subject::domain, host, asks);
  if (ruling.verdict != allow || policy.mode == ModeId::bypass) return ruling;
  const Rule* naming = policy.allow.find(Subject::domain, [&](const Rule& rule) {
    const bool is_specific = !rule.pattern.starts_with('*') || rule.pattern.ends_with("localhost");
    return !rule.pattern.empty() && is_specific && matches(rule, host);
  });
  return naming != nullptr ? by_rule(allow, *naming) : asks;
}

// A click may do whatever the site does, so it is judged as a command would be.
Ruling judge_acting_on_page(const Policy& policy, const Action& action) {
  if (policy.mode == ModeId::plan)
    return {refuse, Cause::mode, "the mode \"plan\" lets pages be read, but not acted on, until the plan is approved"};
  const bool is_free = policy.mode == ModeId::automatic && !action.leaves_sandbox;
  return judge_named(
      policy, Subject::tool, action.tool,
      is_free ? Ruling{} : Ruling{ask, Cause::mode, "acting on a page may change something", {}, {"Browser"}});
}

}  // namespace

void Ruling::add(Ruling other) {
  for (std::string& rule : other.wanted) {
    if (!rule.empty() && std::ranges::count(wanted, rule) == 0) wanted.push_back(std::move(rule));
  }
  if (std::pair(other.verdict, other.cause) <= std::pair(verdict, cause) && !(other.verdict == verdict && why.empty()))
    return;
  verdict = other.verdict;
  cause = other.cause;
  why = std::move(other.why);
}

Ruling by_rule(Verdict verdict, const Rule& rule) {
  return {verdict, Cause::rule,
          fmt::format("the {} rule {} applies", verdict == refuse ? "deny" : (verdict == ask ? "ask" : "allow"),
                      rule.text)};
}

void Rules::add(std::string_view text, const Places& places) {
  Placed rule{parse_rule(text)};
  if (rule.subject == Subject::read || rule.subject == Subject::edit) {
    rule.globs = globs_of(rule, narrows_, places.folders.front(), places.home);
    // What a link leads to is denied under either name. An allow rule must not follow one that a command can make.
    for (std::size_t n = 0, count = rule.globs.size(); n < count && narrows_; ++n) {
      PathGlob glob = rule.globs[n];
      glob.start = disk::resolve(glob.start);
      if (glob.start != rule.globs[n].start) rule.globs.push_back(std::move(glob));
    }
  }
  all_.push_back(std::move(rule));
}

const Rules::Placed* Rules::matching(Subject subject, std::string_view text) const {
  return find(subject, [&](const Rule& rule) { return matches(rule, text); });
}

const Rules::Placed* Rules::any(Subject subject) const {
  return find(subject, [](const Rule&) { return true; });
}

void Policy::choose(ModeId users) {
  mode = narrowed ? narrower(users, narrowed->to) : users;
  if (narrowed) narrowed->from = users;
}

Ruling Policy::judge(const Action& action, const HasSandbox& has_sandbox) const {
  Ruling unknown_tool;
  if (action.tool.starts_with("mcp__")) {
    unknown_tool = {Verdict::ask, Cause::mode, "tenon cannot tell what this tool does", {}, {action.tool}};
  } else if (action.tool == "web_search") {
    unknown_tool = {Verdict::ask, Cause::elsewhere, "it sends the query to a search service", {}, {"WebSearch"}};
  }
  Ruling ruling = judge_named(*this, Subject::tool, action.tool, unknown_tool);
  if (action.tool == "browser" && action.kind == ToolKind::execute) ruling.add(judge_acting_on_page(*this, action));
  if (const auto& domain = action.domain) ruling.add(judge_host(*this, *domain));
  if (action.command) {
    Ruling command = judge_command(*this, action, has_sandbox);
    ruling.confine = command.confine;
    ruling.add(std::move(command));
  } else {
    for (const fs::path& path : action.paths) {
      const Access access = action.kind == ToolKind::edit ? Access::edit : Access::read;
      ruling.add(judge_file(access, path.lexically_normal(), disk::resolve(path)));
    }
  }
  if (!doubt.empty()) ruling.add({Verdict::ask, Cause::guard, doubt});
  if (ruling.verdict != Verdict::allow) ruling.confine = Confine::none;
  if (ruling.verdict == refuse && ruling.cause == Cause::mode && narrowed && narrowed->from != mode)
    ruling.why = fmt::format("the agent \"{}\" may only read for now, whatever the mode", narrowed->agent);
  if (ruling.verdict == Verdict::ask &&
      (mode == ModeId::dont_ask || (narrowed && narrowed->from == ModeId::dont_ask))) {
    ruling.verdict = refuse;
    ruling.why = "the mode \"dont-ask\" does not ask, and " + ruling.why;
  }
  return ruling;
}

Ruling Policy::judge_file(Access access, const fs::path& written, const fs::path& real) const {
  const bool edits = access == Access::edit;
  if (const Rule* rule = narrowing(deny, access, written, real)) return by_rule(refuse, *rule);
  const bool document = edits && written == real && is_document(*this, real);
  const ModeId in_force = document && narrowed && narrowed->to == ModeId::plan ? narrowed->from : mode;
  if (edits && in_force == ModeId::plan)
    return {refuse, Cause::mode, "the mode \"plan\" allows no change until the plan is approved"};
  if (const Rule* rule = narrowing(ask, access, written, real)) return by_rule(Verdict::ask, *rule);
  if (in_force == ModeId::bypass) return {};
  if (edits && !document && (configures_programs(*this, real) || configures_programs(*this, written))) {
    return {Verdict::ask, Cause::guard, display(real) + " can make git or tenon run programs"};
  }

  const bool secret = access != Access::list && (keeps_secrets(*this, real) ||
                                                 (written.native() != real.native() && keeps_secrets(*this, written)));
  const auto applies = [&](const Rules::Placed& rule) {
    return covers(rule, real) && (!secret || names_a_secret(*this, rule));
  };
  const Rule* rule = allow.find(Subject::edit, applies);
  if (rule == nullptr && !edits) rule = allow.find(Subject::read, applies);
  if (rule != nullptr) return by_rule(Verdict::allow, *rule);

  if (!edits && (secret || !in_folders(real)) && is_skills_file(*this, real))
    return {Verdict::allow, Cause::rule, "it belongs to a skill"};

  const auto asks = [&](Cause cause, std::string_view why) {
    return Ruling{Verdict::ask, cause, display(real).append(why), {}, {rule_for(*this, access, real, secret)}};
  };
  if (secret) return asks(Cause::secret, " may hold secrets");
  if (!in_folders(real)) return asks(Cause::elsewhere, " is outside the project");
  if (edits && in_force != ModeId::accept_edits && in_force != ModeId::automatic)
    return asks(Cause::mode, " would change");
  return {};
}

bool Policy::hides(const fs::path& file) const {
  return judge_file(Access::read, file, file).verdict != Verdict::allow && in_folders(file);
}

bool Policy::protects(const fs::path& file) const {
  return configures_programs(*this, file) || narrowing(deny, Access::edit, file, file) != nullptr ||
         narrowing(ask, Access::edit, file, file) != nullptr;
}

std::vector<fs::path> Policy::hidden_elsewhere() const {
  std::vector<fs::path> hidden = places.own;
  for (const Rules* rules : {&deny, &ask}) {
    for (const Rules::Placed& rule : rules->all()) {
      for (const PathGlob& glob : rule.globs) {
        if (rule.subject != Subject::read || glob.start == "/" || in_folders(glob.start)) continue;
        if (glob.rest.empty() && disk::exists(glob.start)) hidden.push_back(disk::resolve(glob.start));
        if (glob.rest.empty()) continue;
        for (const fs::path& path : disk::matching(glob.start, glob.rest)) hidden.push_back(disk::resolve(path));
      }
    }
  }
  return hidden;
}

bool Policy::in_folders(const fs::path& path) const { return is_inside_any(path, places.folders); }

std::string Policy::display(const fs::path& path) const {
  return to_utf8(is_inside(path, project()) ? path.lexically_relative(project()) : path);
}

}  // namespace tenon::policy
