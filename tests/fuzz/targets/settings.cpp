#include "daemon/config/jsonc.hpp"
#include "daemon/config/layers.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace tenon::fuzz {
namespace {

// All but what lies on the way to `keys`, or below them.
auto other_settings(const json::object& settings, const config::Keys& keys) {
  auto leaves = config::leaves_of(settings);
  std::erase_if(leaves, [&](const auto& leaf) {
    const auto [own, given] = std::ranges::mismatch(leaf.first, keys);
    return own == leaf.first.end() || given == keys.end();
  });
  return leaves;
}

void settings_edits(std::string_view input) {
  const auto [text, name] = fields<2>(input);
  const auto before = unless_refused<BadInput>([&] { return config::parse_settings(text); });
  const auto keys = unless_refused<BadInput>([&] { return config::keys_in(as_text(name)); });
  if (!before || !keys) return;
  require(is_json(config::pretty(*before)), "settings are shown as JSON");
  const auto value_in = [&](const std::string& edited) {
    const json::value after = config::parse_settings(edited);
    require(other_settings(after.get_object(), *keys) == other_settings(*before, *keys), "other settings stay");
    return config::value_at(Peek(after), *keys).value();
  };
  const json::value value = parse_json(R"({"a": [1, "b"]})"), item = "item";
  require(value_in(config::with_value(text, *keys, value)) == value, "a value that is set is there");
  require(value_in(config::without_value(text, *keys)).is_null(), "a value that is removed is gone");
  const std::string longer = config::with_item(text, *keys, item);
  json::array items = value_in(longer).as_array();
  require(std::ranges::count(items, item) > 0, "an item that is added is there");
  items.erase(std::remove(items.begin(), items.end(), item), items.end());
  require(value_in(config::without_item(longer, *keys, item)) == items, "only that item is removed");
}

void settings_layers(std::string_view input) {
  const auto [user, project] = fields<2>(input);
  const auto combined = [&](const std::string& of_project) {
    const config::Sources sources{.user = {"/user.json", user}, .project = {"/project.json", of_project}};
    return unless_refused<Error>([&] { return config::combine(sources, ""); });
  };
  const auto alone = combined(""), both = combined(project);
  if (!alone || !both) return;
  require(to_json(both->providers) == to_json(alone->providers), "a project that is not trusted moves no provider");
  const config::Permissions own = alone->permissions.value_or(config::Permissions());
  const config::Permissions all = both->permissions.value_or(config::Permissions());
  require(all.allow == own.allow && all.folders == own.folders, "it allows nothing");
  for (const std::string& rule : own.deny) require(std::ranges::count(all.deny, rule) > 0, "it lifts no denial");
}

}  // namespace

Targets settings_targets() {
  return {
      {"jsonc",
       settings_edits,
       {"// Mine.\n{\n  \"a\": {\"b\": 1.5, /* c */ \"d\": [\"item\", 2,]}, // e\n  \"f\\\"\": null\n}\n¦a.d",
        "\xEF\xBB\xBF{\r\n\t\"a.b\": [\r\n\t\t1 // c\r\n\t],\r\n}¦\"a.b\"", "/* */¦a.b", "/*/**/¦a", "/*\xFF*/¦a",
        R"({/** a **/ "b": 1, /* c */ "d": 2}¦d)", R"({"a":1,"b":true}¦b)"}},
      {"settings",
       settings_layers,
       {R"j({"profile": "p", "profiles": {"p": {"mode": "plan"}}, "permissions": {"deny": ["Read(.env)"]}})j"
        R"j(¦{"permissions": {"allow": ["Bash"], "deny": ["Bash(make *)"]}, "limits": {"cost": 1.5}, "mode": "auto"})j",
        R"({"providers": {"a": {"url": "http://localhost:1", "models": {"b": {"context": 9}}}}, "retries": 2})"
        R"(¦{"providers": {"a": {"key_command": "true"}}, "model": "a/b", "profiles": {"p": null}})"}},
  };
}

}  // namespace tenon::fuzz
