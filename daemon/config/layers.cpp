#include "daemon/config/layers.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include "daemon/config/jsonc.hpp"
#include "daemon/policy/disk.hpp"
#include "daemon/policy/modes.hpp"
#include "daemon/policy/rules.hpp"
#include "daemon/policy/words.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::config {
namespace {

constexpr std::size_t max_file_size = std::size_t{1} << 20;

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

// The line of the setting that `message` starts with, as in "providers.x.url: expected a string".
std::ptrdiff_t line_of(std::string_view text, std::string_view message) {
  std::size_t at = 0;
  for (const auto part : std::views::split(message.substr(0, message.find_first_of(": [")), '.')) {
    const std::size_t found = text.find(fmt::format("\"{}\"", std::string_view(part.begin(), part.end())), at);
    if (found != std::string_view::npos) at = found;
  }
  return 1 + std::ranges::count(text.substr(0, at), '\n');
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

// Takes out what can only narrow, or is about the project's own files. All else needs trust, settings to come too.
json::object take_harmless(json::object& settings) {
  json::object harmless;
  const auto move = [](json::object& from, json::object& to, std::string_view key) {
    if (const json::value* value = from.if_contains(key)) to[key] = *value;
    from.erase(key);
  };
  move(settings, harmless, "encoding");
  if (json::value* rules = settings.if_contains("permissions"); rules != nullptr && rules->is_object()) {
    json::object narrowing;
    for (const std::string_view key : {"deny", "ask"}) move(rules->get_object(), narrowing, key);
    harmless["permissions"] = std::move(narrowing);
    if (rules->get_object().empty()) settings.erase("permissions");
  }
  return harmless;
}

// A checkout's author chooses the text, so a quick fingerprint would not do.
std::string digest_of(const json::object& settings) {
  std::vector<std::string> lines = lines_of(settings);
  std::ranges::sort(lines);
  const std::string text = serialize(to_json(lines));
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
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
  void add(const Source& source, const json::object& settings) {
    if (settings.empty()) return;
    try {
      for (const std::string& key : check_settings(settings))
        warn(source, fmt::format("there is no setting \"{}\"", key));
    } catch (const BadInput& error) {
      throw Error(
          fmt::format("{}: on line {}: {}", source.file.native(), line_of(source.text, error.what()), error.what()));
    }
    merge(merged, settings);
  }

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
    merge(merged, profiles[name].members());
    merged["profile"] = name;
  }

  // True if the user should be asked for trust.
  bool add_project(const Sources& sources) {
    json::object settings = sources.project.parsed();
    for (const auto& member : settings) {
      if (is_users_alone(member.key())) {
        warn(sources.project,
             fmt::format("\"{}\" is ignored, as a project may not set it", std::string_view(member.key())));
      }
    }
    add(sources.project, take_harmless(settings));
    const Guarded guarded = guarded_in(sources);
    if (guarded.trust == Trust::trusted) {
      add(sources.project, guarded.settings);
    } else if (guarded.trust != Trust::needless) {
      warn(sources.project,
           fmt::format("{} {} ignored until you run `tenon trust`", fmt::join(quoted_keys(guarded.settings), ", "),
                       guarded.settings.size() == 1 ? "is" : "are"));
    }
    return guarded.trust == Trust::undecided;
  }

  // `up` leads from the project to the folder that the rules' paths start at.
  void add_narrowing(const Source& source, const std::string& up) {
    json::object settings = source.parsed();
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

  json::object merged;
  std::vector<std::string> warnings;

 private:
  void warn(const Source& source, std::string_view text) {
    warnings.push_back(fmt::format("{}: {}", source.file.native(), text));
  }
};

}  // namespace

Source Source::read(fs::path file) {
  std::string text = read_file(file, max_file_size).value_or("");
  return {std::move(file), std::move(text)};
}

json::object Source::parsed() const {
  try {
    json::object settings = parse_settings(text);
    settings.erase("$schema");
    return settings;
  } catch (const BadInput& error) {
    throw Error(fmt::format("{}: {}", file.native(), error.what()));
  }
}

Sources read_sources(const Home& home, const fs::path& project) {
  const auto files_of = [&](const fs::path& folder) {
    const fs::path own = folder / ".tenon/config.json";
    const std::string record =
        fmt::format("{}-{}.json", head(folder.filename().native(), 40), fingerprint(folder.native()));
    return std::pair(own == home.config_file() ? Source{own} : Source::read(own),
                     Source::read(home.config / "projects" / record));
  };
  Sources sources{Source::read(home.config_file())};
  std::tie(sources.project, sources.record) = files_of(project);
  std::vector<fs::path> above;
  for (fs::path folder = project; !policy::disk::exists(folder / ".git"); above.push_back(folder)) {
    if (!folder.has_relative_path()) return sources;
    folder = folder.parent_path();
  }
  for (const fs::path& folder : above) sources.above.push_back(files_of(folder));
  return sources;
}

bool is_users_alone(std::string_view key) {
  return policy::is_one_of(key, "profile profiles idle_seconds keep_sessions_days");
}

Guarded guarded_in(const Sources& sources) {
  Guarded guarded;
  for (const auto& [key, value] : sources.project.parsed()) {
    if (!is_users_alone(key) && !value.is_null()) guarded.settings[key] = value;
  }
  take_harmless(guarded.settings);
  if (guarded.settings.empty()) return guarded;
  guarded.digest = digest_of(guarded.settings);
  const json::value record = sources.record.parsed();
  guarded.trust = Peek(record)["declined"].text() == guarded.digest ? Trust::declined : Trust::undecided;
  if (Peek(record)["trusted"].text() == guarded.digest) guarded.trust = Trust::trusted;
  return guarded;
}

std::vector<std::string> check_settings(const json::object& settings) {
  const json::value written = settings;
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
  stack.add(sources.user, sources.user.parsed());
  stack.add_profile(sources.user, profile);
  const bool awaits_trust = !sources.project.text.empty() && stack.add_project(sources);
  if (const json::value record = sources.record.parsed(); Peek(record)["permissions"]) {
    stack.add(sources.record, {{"permissions", record.at("permissions")}});
  }
  std::string up;
  for (const auto& [project, record] : sources.above) {
    up += "../";
    for (const Source* source : {&project, &record}) {
      if (!source->text.empty()) stack.add_narrowing(*source, up);
    }
  }
  auto config = from_json<Config>(stack.merged);
  config.warnings = std::move(stack.warnings);
  config.awaits_trust = awaits_trust;
  config.sources = std::make_shared<const Sources>(std::move(sources));
  return config;
}

Config with_profile(const Config& config, const std::string& profile) {
  return combine(config.sources ? *config.sources : Sources{}, profile);
}

Config load(const Home& home, const fs::path& project, const std::string& profile) {
  return combine(read_sources(home, project), profile);
}

}  // namespace tenon::config
