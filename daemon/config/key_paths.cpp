#include "daemon/config/key_paths.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::config {
namespace {

void add_leaves(const json::object& settings, Keys& above, std::vector<std::pair<Keys, json::value>>& leaves) {
  for (const auto& [key, value] : settings) {
    above.emplace_back(key);
    if (Peek(value).members().empty()) {
      leaves.emplace_back(above, value);
    } else {
      add_leaves(value.get_object(), above, leaves);
    }
    above.pop_back();
  }
}

}  // namespace

Keys keys_in(std::string_view dotted) {
  Keys keys(1);
  bool quoted = false;
  for (const char c : dotted) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == '.' && !quoted) {
      keys.emplace_back();
    } else {
      keys.back() += c;
    }
  }
  if (quoted || keys.size() > 16 || std::ranges::count(keys, "") > 0) {
    throw BadInput(fmt::format("\"{}\" names no setting; write one as in limits.cost", summary(dotted, 80)));
  }
  return keys;
}

std::string dotted(const Keys& keys) {
  std::string text;
  for (const std::string& key : keys) {
    const bool plain = !key.empty() && holds_only(key, std::string(name_characters) + '-');
    text.append(text.empty() ? "" : ".").append(plain ? key : serialize(json::string_view(key)));
  }
  return text;
}

json::value nested(std::span<const std::string> keys, json::value value) {
  if (keys.empty()) return value;
  json::object object;
  object[keys[0]] = nested(keys.subspan(1), std::move(value));
  return object;
}

Peek value_at(Peek settings, const Keys& keys) {
  for (const std::string& key : keys) settings = settings[key];
  return settings;
}

std::vector<std::pair<Keys, json::value>> leaves_of(const json::object& settings) {
  std::vector<std::pair<Keys, json::value>> leaves;
  Keys above;
  add_leaves(settings, above, leaves);
  return leaves;
}

}  // namespace tenon::config
