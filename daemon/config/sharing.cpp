#include "daemon/config/sharing.hpp"

#include <algorithm>

#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::config {
namespace {

bool sounds_secret(std::string_view name) {
  const std::string lower = lowercase(name);
  return any_word("key token secret passw auth credential", [&](std::string_view word) { return holds(lower, word); });
}

// An address with a password or a query, an option such as --api-key, or a header.
bool looks_secret(const json::value& value) {
  if (value.is_array()) return std::ranges::any_of(value.get_array(), looks_secret);
  const std::string text = lowercase(Peek(value).text());
  if (const std::size_t scheme = text.find("://"); scheme != std::string::npos) {
    return holds_any(std::string_view(text).substr(scheme), "@?");
  }
  return (text.starts_with("--") && sounds_secret(text)) || holds(text, "bearer ") || holds(text, "authorization:");
}

// As in API_KEY=x, x-api-key: x, --token x and https://me:x@host.
bool rule_has_secret(std::string_view rule) {
  std::string_view last;
  return holds(lowercase(rule), "bearer ") || any_word(rule, [&](std::string_view word) {
           const bool is_value =
               (last.starts_with("--") || last.ends_with(':')) && sounds_secret(last) && !word.starts_with('*');
           last = word;
           const std::size_t sign = word.find_last_of("=:");
           return is_value || (holds(word, "://") && holds(word, "@")) ||
                  (sign < word.size() - 1 && sign != std::string_view::npos && word[sign + 1] != '*' &&
                   sounds_secret(word.substr(0, sign)));
         });
}

void remove_below(json::object& settings, Keys& above, std::vector<std::string>& removed) {
  const std::string parent = above.empty() ? "" : above.back();
  json::object kept;
  for (auto& member : settings) {
    const std::string_view key = member.key();
    json::value& value = member.value();
    above.emplace_back(key);
    const bool is_named = is_one_of(parent, "providers profiles models");  // By the user.
    const bool is_text = value.is_string() || value.is_structured();
    const bool has_secret_name =
        !is_named && is_text && value != json::object() && (key == "headers" || sounds_secret(key));
    if (!has_secret_name && parent == "permissions" && value.is_array()) {  // The other rules must stay.
      json::array& rules = kept[key].emplace_array();
      for (const json::value& rule : value.get_array()) {
        rule_has_secret(Peek(rule).text()) ? removed.push_back("a rule in " + dotted(above)) : rules.push_back(rule);
      }
    } else if (has_secret_name || looks_secret(value)) {
      removed.push_back(dotted(above));
    } else {
      if (value.is_object()) remove_below(value.get_object(), above, removed);
      kept[key] = std::move(value);
    }
    above.pop_back();
  }
  settings = std::move(kept);
}

}  // namespace

std::vector<std::string> remove_secrets(json::object& settings) {
  std::vector<std::string> removed;
  Keys above;
  remove_below(settings, above, removed);
  return removed;
}

}  // namespace tenon::config
