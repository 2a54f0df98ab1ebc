#include "daemon/config/layers.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/config/additions.hpp"
#include "daemon/config/foreign.hpp"
#include "daemon/config/guarded.hpp"
#include "daemon/config/jsonc.hpp"
#include "daemon/policy/modes.hpp"
#include "daemon/policy/rules.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::config {
namespace {

// The keys in `written` that were lost by reading it.
void find_unknown(Peek written, Peek read, const std::string& above, std::vector<std::string>& unknown) {
  for (const auto& member : written.members()) {
    const std::string path = above + std::string(member.key());
    if (read.members().contains(member.key())) {
      find_unknown(Peek(member.value()), read[member.key()], path + '.', unknown);
    } else if (!member.value().is_null()) {
      unknown.push_back(path);
    }
  }
}

template <class Check>
void check_under(std::string_view key, const Check& check) {
  try {
    check();
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}{}", key, error.what()));
  }
}

void check_values(const Config& config) {
  const Limits limits = config.limits.value_or(Limits{});
  for (const auto& [key, value] :
       std::initializer_list<std::pair<std::string_view, double>>{{"retries", config.retries},
                                                                  {"limits.cost", limits.cost},
                                                                  {"limits.calls", limits.calls},
                                                                  {"idle_seconds", config.idle_seconds},
                                                                  {"keep_sessions_days", config.keep_sessions_days}}) {
    if (value < 0) throw BadInput(fmt::format("{}: expected 0 or more", key));
  }
  if (config.compact_at < 0 || config.compact_at > 100)
    throw BadInput("compact_at: expected a percentage, from 0 to 100");
  if (const auto& deep = config.deep) {
    if (!is_one_of(lowercase(deep->mode.value_or("off")), "off on auto"))
      throw BadInput("deep.mode: expected off, on or auto");
    if (deep->attempts < 1 || deep->attempts > Deep::max_attempts) throw BadInput("deep.attempts: expected 1 to 8");
  }
  if (config.encoding && !config.encoding->empty() && !tools::is_encoding(*config.encoding)) {
    throw BadInput(
        fmt::format("encoding: there is no encoding \"{}\"; `iconv -l` lists them, such as windows-1252 and gbk",
                    summary(*config.encoding, 40)));
  }
  if (const auto& mode = config.mode) check_under("mode: ", [&] { policy::mode_named(*mode); });
  if (const auto& rules = config.permissions) {
    check_under("permissions.allow: ", [&] { std::ranges::for_each(rules->allow, policy::parse_rule); });
    check_under("permissions.ask: ", [&] { std::ranges::for_each(rules->ask, policy::parse_rule); });
    check_under("permissions.deny: ", [&] { std::ranges::for_each(rules->deny, policy::parse_rule); });
  }
}

// Objects are merged and lists replaced, but rules add up: no layer can take a deny rule away.
void merge(json::object& merged, const json::object& layer, bool are_rules = false) {
  for (const auto& [key, value] : layer) {
    if (value.is_null()) continue;
    json::value& known = merged[key];
    if (known.is_object() && value.is_object()) {
      merge(known.get_object(), value.get_object(), key == "permissions");
    } else if (are_rules && known.is_array() && value.is_array()) {
      known.get_array().insert(known.get_array().end(), value.get_array().begin(), value.get_array().end());
    } else {
      known = value;
    }
  }
}

std::vector<std::string> quoted_keys(const json::object& settings) {
  std::vector<std::string> keys;
  for (const auto& member : settings) {
    const json::object& inner = Peek(member.value()).members();
    if (member.key() == "permissions" && !inner.empty()) {  // Its other lists do hold.
      for (const auto& list : inner) keys.push_back(fmt::format("\"permissions.{}\"", summary(list.key(), 40)));
    } else {
      keys.push_back(fmt::format("\"{}\"", summary(member.key(), 40)));
    }
  }
  return keys;
}

std::string no_such_profile(std::string_view name, const json::object& profiles) {
  return fmt::format("there is no profile \"{}\"; {}{}", summary(name, 80),
                     profiles.empty() ? "make one with `tenon config set --profile NAME KEY VALUE`" : "choose from ",
                     fmt::join(quoted_keys(profiles), ", "));
}

class Stack {
 public:
  void add(const Source& source, json::object settings) {
    additions_.take(source, settings);
    if (settings.empty()) return;
    try {
      for (const std::string& key : check_settings(settings))
        warn(source, fmt::format("there is no setting \"{}\"", key));
    } catch (const BadInput& error) {
      throw Error(source.located(error.what()));
    }
    merge(merged, settings);
  }

  // What is wrong with the file is told whether or not the project is trusted.
  json::object settings_in_foreign(const Source& source) {
    Foreign foreign = read_foreign(source);
    warnings_.insert(warnings_.end(), foreign.warnings.begin(), foreign.warnings.end());
    if (doubt_.empty()) doubt_ = foreign.doubt;
    disabled_servers_.insert(foreign.disabled_servers.begin(), foreign.disabled_servers.end());
    return std::move(foreign.settings);
  }

  void add_plugin(const Plugin& plugin) { additions_.take(plugin); }

  void add_profile(const Source& user, std::string name) {
    const json::value settings = merged;
    const bool was_asked_for = !name.empty();
    if (!was_asked_for) name = Peek(settings)["profile"].text();
    if (name.empty()) return;
    const Peek profiles = Peek(settings)["profiles"];
    if (!profiles[name]) {
      const std::string problem = no_such_profile(name, profiles.members());
      if (was_asked_for) throw BadInput(problem);
      throw Error(fmt::format("{}: {}", user.file.native(), problem));
    }
    json::object chosen = profiles[name].members();
    additions_.take(user, chosen);
    merge(merged, chosen);
    merged["profile"] = name;
  }

  void add_project(const Sources& sources) {
    const Guarded guarded = guarded_in(sources);
    trust_ = guarded.trust;
    add_outer(sources, trust_ == Trust::trusted);
    for (const Source& source : sources.foreign) add_guarded(source, settings_in_foreign(source));
    add_guarded(sources.servers, settings_in_foreign(sources.servers));
    json::object settings = sources.project.parsed();
    for (const std::string& key : take_users_own(settings))
      warn(sources.project, fmt::format("\"{}\" is ignored, as a project may not set it", key));
    add_guarded(sources.project, std::move(settings));
  }

  void add_record(const Source& record, std::initializer_list<const char*> keys) {
    const json::value written = record.parsed();
    json::object settings;
    for (const char* key : keys) {
      if (Peek(written)[key]) settings[key] = written.at(key);
    }
    add(record, std::move(settings));
  }

  // `up` leads from the project to the folder that the rules' paths start at.
  void add_narrowing(const Source& source, json::object settings, const std::string& up) {
    if (settings.empty()) return;
    json::object harmless = take_harmless(settings);
    harmless.erase("encoding");
    Stack own;
    own.add(source, harmless);
    auto rules = from_json<Config>(own.merged).permissions.value_or(Permissions{});
    for (auto* list : {&rules.deny, &rules.ask}) {
      for (std::size_t n = 0, count = list->size(); n < count; ++n) {
        const policy::Rule rule = policy::parse_rule((*list)[n]);
        const bool is_path = rule.subject == policy::Subject::read || rule.subject == policy::Subject::edit;
        const std::string& path = rule.pattern;
        if (!is_path || path.empty() || path.find('/') >= path.size() - 1 || path.starts_with("//") ||
            path.starts_with('~'))
          continue;
        const std::string moved =
            fmt::format("{}({}{})", rule.subject == policy::Subject::read ? "Read" : "Edit", up, path);
        path.starts_with('/') || path.starts_with("**") ? list->push_back(moved) : void((*list)[n] = moved);
      }
    }
    merge(merged, nested(Keys{"permissions"}, to_json(rules)).as_object());
  }

  Config finish(const Sources& sources) && {
    auto config = from_json<Config>(merged);
    config.warnings = std::move(warnings_);
    config.warnings.insert(config.warnings.end(), additions_.warnings.begin(), additions_.warnings.end());
    if (!additions_.hooks_are_off) config.hooks = std::move(additions_.hooks);
    config.mcp_servers = std::move(additions_.servers);
    for (auto& [name, server] : config.mcp_servers)
      server.disabled |= server.file.filename() == ".mcp.json" && disabled_servers_.contains(name);
    for (const Plugin& plugin : sources.plugins) config.plugins.push_back(plugin.folder);
    config.doubt = std::move(doubt_);
    config.trusted = trust_ == Trust::trusted;
    config.awaits_trust = trust_ == Trust::undecided;
    return config;
  }

  json::object merged;

 private:
  void add_guarded(const Source& source, json::object settings) {
    add(source, take_harmless(settings));
    add_if(trust_ == Trust::trusted || trust_ == Trust::needless, source, std::move(settings));
  }

  // The outermost first, so that a nearer folder's server takes its place.
  void add_outer(const Sources& inner, bool is_trusted) {
    if (!inner.outer) return;
    const Sources& outer = *inner.outer;
    is_trusted |= inner.outer_is_trusted;
    add_outer(outer, is_trusted);
    settings_in_foreign(outer.servers);  // For its warnings.
    for (GuardedFile& file : programs_in(outer)) add_if(is_trusted, *file.source, std::move(file.settings));
    add_record(outer.record, {"mcpServers"});
  }

  void add_if(bool is_trusted, const Source& source, json::object settings) {
    if (is_trusted) return add(source, std::move(settings));
    if (settings.empty()) return;
    warn(source, fmt::format("{} {} ignored until you run `tenon trust`", fmt::join(quoted_keys(settings), ", "),
                             settings.size() == 1 ? "is" : "are"));
  }

  void warn(const Source& source, std::string_view text) {
    warnings_.push_back(fmt::format("{}: {}", source.file.native(), text));
  }

  Additions additions_;
  std::set<std::string> disabled_servers_;
  std::vector<std::string> warnings_;
  std::string doubt_;
  Trust trust_ = Trust::needless;
};

}  // namespace

bool is_users_alone(std::string_view key) {
  return is_one_of(key, "profile profiles idle_seconds keep_sessions_days gateway");
}

std::vector<std::string> check_settings(const json::object& settings) {
  json::value written = settings;
  Additions additions;
  additions.take({}, written.get_object());
  if (!additions.warnings.empty()) throw BadInput(additions.warnings[0]);
  const auto config = from_json<Config>(written);
  check_values(config);
  std::vector<std::string> unknown;
  find_unknown(Peek(written), Peek(to_json(config)), "", unknown);
  for (const auto& profile : config.profiles) {
    const std::string above = fmt::format("profiles.{}.", profile.first);
    check_under(above, [&] {
      if (profile.second.contains("profile") || profile.second.contains("profiles")) {
        throw BadInput("profile: a profile cannot hold or name another");
      }
      for (const std::string& key : check_settings(profile.second)) unknown.push_back(above + key);
    });
  }
  return unknown;
}

void check_profile(const json::object& settings) {
  const json::value all = settings;
  const std::string_view name = Peek(all)["profile"].text();
  if (!name.empty() && !Peek(all)["profiles"][name])
    throw BadInput("profile: " + no_such_profile(name, Peek(all)["profiles"].members()));
}

Config combine(Sources sources, const std::string& profile) {
  Stack stack;
  stack.add(sources.users_foreign, stack.settings_in_foreign(sources.users_foreign));
  stack.add(sources.user, sources.user.parsed());
  stack.add_profile(sources.user, profile);
  for (const Plugin& plugin : sources.plugins) stack.add_plugin(plugin);
  stack.add_project(sources);
  stack.add_record(sources.record, {"permissions", "mcpServers"});
  std::string up;
  for (const FolderSources& folder : sources.above) {
    up += "../";
    for (const Source& source : folder.foreign) stack.add_narrowing(source, stack.settings_in_foreign(source), up);
    for (const Source* source : {&folder.project, &folder.record}) stack.add_narrowing(*source, source->parsed(), up);
  }
  Config config = std::move(stack).finish(sources);
  config.sources = std::make_shared<const Sources>(std::move(sources));
  return config;
}

Config with_profile(const Config& config, const std::string& profile) {
  return combine(config.sources ? *config.sources : Sources{}, profile);
}

Config load(const Home& home, const fs::path& project, const std::string& profile, const Environment& environment) {
  return combine(read_sources(home, project, environment), profile);
}

}  // namespace tenon::config
