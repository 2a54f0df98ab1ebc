#include "tools/arguments.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

using detail::Place;

struct Alias {
  std::string_view real;  // A key, or a value of an enum.
  std::string_view others;
};

// Only names with the same meaning and unit belong here: timeout_ms is not timeout.
constexpr auto aliases = std::to_array<Alias>({
    {"path", "filepath file filename targetfile absolutepath dir directory dirpath folder"},
    {"paths", "filepaths files"},
    {"offset", "startline"},
    {"limit", "maxlines maxresults headlimit"},
    {"content", "contents text filetext"},
    {"old_string", "oldtext oldstr old search find"},
    {"new_string", "newtext newstr new replace replacement"},
    {"edits", "changes replacements"},
    {"input", "patch patchtext"},
    {"pattern", "regex query"},
    {"glob", "include filepattern"},
    {"ignore_case", "i caseinsensitive"},
    {"literal", "fixedstrings"},
    {"context", "c contextlines"},
    {"command", "cmd script"},
    {"workdir", "cwd dir directory workingdir workingdirectory"},
    {"background", "runinbackground isbackground"},
    {"todos", "items tasks"},
    {"question", "prompt"},
    {"prompt", "task message"},
    {"role", "subagenttype agenttype agent"},
    {"id", "agentid resume"},
    {"choices", "options"},
    {"remove", "delete"},
    {"domains", "alloweddomains includedomains sites"},
    {"completed", "done complete"},
});

bool stands_for(std::string_view given, std::string_view real) {
  const auto* alias = std::ranges::find(aliases, real, &Alias::real);
  return plain_name(given) == plain_name(real) || (alias != aliases.end() && is_among(given, alias->others));
}

// The key of `properties` that `member` is meant for, or nothing.
std::string real_key(const json::key_value_pair& member, const json::object& properties) {
  std::string key = member.key();
  if (!properties.contains(key)) {
    const auto* found = std::ranges::find_if(properties, [&](const auto& real) { return stands_for(key, real.key()); });
    if (found == properties.end()) return "";
    key = found->key();
  }
  return member.value().is_array() && properties.contains(key + 's') ? key + 's' : key;
}

// The list or object that `value` holds as JSON text, or else `value`.
json::value unquoted(json::value value) {
  const std::string_view text = trim(Peek(value).text());
  if (!text.starts_with('[') && !text.starts_with('{')) return value;
  try {
    return parse_json(text);
  } catch (const BadInput&) {
    return value;
  }
}

json::value repair_scalar(json::value value, Peek schema) {
  if (!value.is_string()) return value;
  const std::string_view type = schema["type"].text();
  const std::string_view text = trim(value.get_string());
  if (type == "boolean" && is_among(text, "true false")) return plain_name(text) == "true";
  if (type == "integer" || type == "number") {
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error == std::errc() && end == text.end()) return number;
  }
  for (const json::value& name : schema["enum"].items()) {
    if (stands_for(text, name.get_string())) return name;
  }
  return value;
}

class Repair {
 public:
  json::value any(json::value value, Peek schema, const Place& place) {
    const std::string_view type = schema["type"].text();
    if (type == "array") return list(unquoted(std::move(value)), schema["items"], place);
    if (type != "object") return repair_scalar(std::move(value), schema);
    value = unquoted(std::move(value));
    if (!value.is_object()) return value;
    return object(value.get_object(), schema, place);
  }

  std::vector<std::string> dropped;

 private:
  json::array list(json::value value, Peek schema, const Place& place) {
    json::array items;
    if (value.is_array()) {
      items = std::move(value.get_array());
    } else {
      items.push_back(std::move(value));
    }
    for (std::size_t n = 0; n < items.size(); ++n) items[n] = any(std::move(items[n]), schema, {&place, {}, n});
    return items;
  }

  json::object object(json::object& given, Peek schema, const Place& place) {
    json::object mended;
    for (json::key_value_pair& member : given) {
      if (member.value().is_null()) continue;
      const std::string key = real_key(member, schema["properties"].members());
      const json::value* real = key != member.key() ? given.if_contains(key) : nullptr;
      if (key.empty() || (real != nullptr && !real->is_null())) {
        dropped.emplace_back(member.key());
        continue;
      }
      const Place here{&place, key};
      const json::value value = any(member.value(), schema["properties"][key], here);
      if (mended.emplace(key, value).first->value() != value) {
        throw BadInput(here.path() + " is given under two names, with different values");
      }
    }
    for (const json::value& key : schema["required"].items()) {
      if (!mended.contains(key.get_string())) throw BadInput(Place{&place, key.get_string()}.path() + " is missing");
    }
    return mended;
  }
};

}  // namespace

std::string plain_name(std::string_view name) {
  std::string plain = lowercase(name);
  std::erase_if(plain, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return plain;
}

bool is_among(std::string_view name, std::string_view names) {
  return fmt::format(" {} ", names).find(fmt::format(" {} ", plain_name(name))) != std::string::npos;
}

Repaired repair_arguments(json::value arguments, const json::value& schema) {
  Repair repair;
  json::value mended = repair.any(std::move(arguments), Peek(schema), {});
  return {std::move(mended), std::move(repair.dropped)};
}

}  // namespace tenon::tools
