#include "protocol/types/settings_methods.hpp"

#include <fmt/format.h>

#include "daemon/config/saving.hpp"
#include "daemon/config/schema.hpp"
#include "daemon/config/sharing.hpp"
#include "daemon/models/models.hpp"
#include "daemon/policy/modes.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/server/worker.hpp"
#include "protocol/types/text.hpp"

namespace tenon::server {
namespace {

using config::Keys;

BadInput no_such_setting(std::string_view key) {
  return BadInput(
      fmt::format("there is no setting \"{}\"; `tenon config schema` describes them all", summary(key, 80)));
}

void check_name(const Keys& keys) {
  const json::value root = config::settings_schema();
  Peek schema(root);
  for (const std::string& key : keys) {
    if (schema["$ref"]) schema = Peek(root);
    if (schema["type"].text() == "object" && !schema["additionalProperties"]) return;  // It takes anything.
    schema = schema["properties"][key] ? schema["properties"][key] : schema["additionalProperties"];
    if (schema.members().empty()) throw no_such_setting(config::dotted(keys));
  }
}

void check_all(const json::object& settings) {
  if (const auto unknown = config::check_settings(settings); !unknown.empty()) throw no_such_setting(unknown[0]);
}

json::object with_defaults(config::Config config) {
  const auto fill = [](auto&... parts) { ((parts ? void() : void(parts.emplace())), ...); };
  fill(config.limits, config.local, config.permissions, config.sandbox, config.undo);
  config.mode = config.mode.value_or(std::string(policy::modes().front().name));
  json::object all = to_json(config).as_object();
  all["mcpServers"] = to_json(config.mcp_servers);
  return all;
}

// What was typed is JSON if the setting can take that, else text, else a list of one.
json::value value_for(const Keys& keys, const std::string& typed) {
  std::vector<json::value> readings{json::value(typed), json::array(1, json::value(typed))};
  try {
    readings.insert(readings.begin(), parse_jsonc(typed));
  } catch (const BadInput&) {
    if (typed.starts_with('[') || typed.starts_with('{')) throw;
  }
  if (readings[0].is_null()) throw BadInput("to remove a setting, use `tenon config unset`");
  std::string problem;
  for (const json::value& reading : readings) {
    try {
      check_all(config::nested(keys, reading).as_object());
      return reading;
    } catch (const BadInput& error) {
      if (problem.empty() || problem.ends_with("expected a list")) problem = error.what();
    }
  }
  throw BadInput(problem);
}

void refuse_secrets(const Keys& keys, const json::value& value) {
  json::object settings = config::nested(keys, value).as_object();
  for (const std::string& name : config::remove_secrets(settings)) {
    if (name.ends_with(".key_command")) continue;
    throw BadInput(fmt::format(
        "{} may hold a secret. Store a key with `tenon auth login`, or edit the file that `tenon config path` names",
        name));
  }
}

void get(const Parts& parts, Peer& peer, const method::GetSetting& params, const Reply& reply) {
  answer_from_worker(reply, [&parts, params, origin = peer.origin,
                             profile = params.profile.value_or(variable(peer.origin->environment, "TENON_PROFILE"))] {
    const Keys keys = params.key ? config::keys_in(*params.key) : Keys();
    check_name(keys);
    const json::value all =
        with_defaults(config::load(parts.home, existing_folder(params.cwd), profile, origin->environment));
    const Peek wanted = config::value_at(Peek(all), keys);
    if (!wanted) throw NotFound(fmt::format("{} is not set", config::dotted(keys)));
    json::value shown = config::nested(keys, wanted.value());
    std::vector<std::string> withheld = config::remove_secrets(shown.as_object());
    const Peek value = config::value_at(Peek(shown), keys);
    if (!value) throw Error(fmt::format("{} may hold a secret, so it is not shown", config::dotted(keys)));
    return to_json(method::SettingsText{config::pretty(value.value()), std::move(withheld)});
  });
}

void set(const Parts& parts, Peer& peer, const method::SetSetting& params, const Reply& reply) {
  if (params.key == "model" && params.value && !params.value->starts_with('"') && !params.project && !params.profile) {
    parts.models.checked_name(*params.value, config_or_defaults(parts.home, "/"), peer.origin->environment);
  }
  answer_from_worker(reply, [&parts, params, origin = peer.origin] {
    Keys keys = config::keys_in(params.key);
    if (params.project && params.profile) throw BadInput("a project has no profiles");
    if (params.project && config::is_users_alone(keys[0]))
      throw BadInput(fmt::format("a project may not set {}", keys[0]));
    if (params.profile) keys.insert(keys.begin(), {"profiles", *params.profile});
    json::value value;
    if (params.value) {
      check_name(keys);
      value = value_for(keys, *params.value);
      refuse_secrets(keys, value);
      if (keys.size() > 1 && keys[keys.size() - 2] == "permissions" && !params.value->starts_with('[')) {
        throw BadInput(
            "that would replace the whole list; give it in [brackets], or add a rule with `tenon permissions`");
      }
    }
    const auto change = [&](const std::string& text) {
      std::string changed = params.value ? config::with_value(text, keys, value) : config::without_value(text, keys);
      if (!params.value && changed == text) check_name(keys);
      if (!params.project && config::is_users_alone(keys[0])) config::check_profile(config::parse_settings(changed));
      return changed;
    };
    params.project ? config::change_project(parts.home, existing_folder(*params.project), origin->environment,
                                            ".tenon/config.json", change)
                   : void(config::change_file(parts.home.config_file(), change));
    return json::object();
  });
}

void export_all(const Parts& parts, Peer& /*peer*/, const method::ExportSettings& /*params*/, const Reply& reply) {
  answer_from_worker(reply, [&parts] {
    json::object settings = config::Source::read(parts.home.config_file()).parsed();
    std::vector<std::string> withheld = config::remove_secrets(settings);
    return to_json(method::SettingsText{config::pretty(settings), std::move(withheld)});
  });
}

void import_all(const Parts& parts, Peer& /*peer*/, const method::ImportSettings& params, const Reply& reply) {
  answer_from_worker(reply, [&parts, params] {
    json::object settings = config::parse_settings(params.text);
    settings.erase("$schema");
    method::SettingsText result{"", config::remove_secrets(settings)};
    check_all(settings);
    config::change_file(parts.home.config_file(), [&](std::string text) {
      const json::value before = config::parse_settings(text);
      for (const auto& [keys, value] : config::leaves_of(settings)) {
        const Peek old = config::value_at(Peek(before), keys);
        if (old.value() == value || value.is_null() || (value.is_object() && old)) continue;
        const std::string was = text;
        if (keys.size() > 1 && keys[keys.size() - 2] == "permissions") {  // No rule is lost.
          for (const json::value& rule : Peek(value).items()) text = config::with_item(std::move(text), keys, rule);
        } else {
          text = config::with_value(std::move(text), keys, value);
        }
        if (text != was) result.text += config::lines_of(config::nested(keys, value).as_object()).at(0) + '\n';
      }
      config::check_profile(config::parse_settings(text));
      return text;
    });
    return to_json(result);
  });
}

void schema(const Parts& /*parts*/, Peer& /*peer*/, const method::SettingsSchema& /*params*/, const Reply& reply) {
  reply.ok(to_json(method::SettingsText{config::pretty(config::settings_schema())}));
}

}  // namespace

void add_settings_methods(Router& router, const Parts& parts) {
  router.bind(parts, get);
  router.bind(parts, set);
  router.bind(parts, export_all);
  router.bind(parts, import_all);
  router.bind(parts, schema);
}

}  // namespace tenon::server
