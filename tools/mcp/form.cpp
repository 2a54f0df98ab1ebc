#include "tools/mcp/form.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tools::mcp {
namespace {

constexpr std::size_t max_fields = 50;
constexpr std::size_t max_choices = 1'000;

std::string as_words(const json::value& value) {
  if (value.is_bool()) return value.get_bool() ? "yes" : "no";
  if (value.is_double()) return fmt::to_string(value.get_double());
  return value.is_string() ? std::string(value.get_string()) : serialize(value);
}

}  // namespace

Field::Field(std::string key, Peek schema, bool required) : key(std::move(key)), required(required), schema_(schema) {
  if (schema["type"].text() == "boolean") options_ = {{"yes", true}, {"no", false}};
  const Peek one = schema["items"] ? schema["items"] : schema;
  const auto add = [&](Peek label, Peek value) {
    options_.emplace_back(summary(as_words((label ? label : value).value()), 200), value.value());
  };
  for (std::size_t n = 0; n < one["enum"].items().size(); ++n) add(one["enumNames"][n], one["enum"][n]);
  for (const json::value& each : one[one["oneOf"] ? "oneOf" : "anyOf"].items()) {
    if (Peek(each)["const"]) add(Peek(each)["title"], Peek(each)["const"]);
  }
}

std::string Field::question() const {
  std::string text = summary(schema_["title"] ? schema_["title"].text() : key, 200);
  if (schema_["description"]) text += ": " + summary(schema_["description"].text(), 500);
  if (schema_["type"].text() == "array") text += " (any of them, with commas between)";
  if (schema_["default"]) return fmt::format("{} [{}]", text, summary(as_words(schema_["default"].value()), 200));
  return required ? text : text + " (optional)";
}

std::vector<std::string> Field::choices() const {
  const auto labels = std::views::keys(options_);
  return {labels.begin(), labels.end()};
}

json::value Field::value_of(std::string_view answer) const {
  if (answer.empty()) return schema_["default"].value();
  const std::string_view type = schema_["type"].text();
  if (type == "array") {
    json::array items;
    for (const auto part : std::views::split(answer, ',')) items.push_back(chosen(trim({part.begin(), part.end()})));
    check_range(static_cast<double>(items.size()), "minItems", "maxItems", " of them");
    return items;
  }
  if (!options_.empty()) return chosen(answer);
  if (type == "integer" || type == "number") return number(answer);
  const auto letters = std::ranges::count_if(answer, [](unsigned char c) { return (c & 0xc0) != 0x80; });
  check_range(static_cast<double>(letters), "minLength", "maxLength", " characters");
  return json::value(answer);
}

json::value Field::chosen(std::string_view answer) const {
  if (options_.empty()) return json::value(answer);
  for (const auto& [label, value] : options_) {
    if (lowercase(answer) == lowercase(label) || answer == as_words(value)) return value;
  }
  for (std::size_t n = 0; n < options_.size(); ++n) {
    if (answer == std::to_string(n + 1)) return options_[n].second;
  }
  throw BadInput(fmt::format("\"{}\" is none of the choices.", summary(answer, 40)));
}

json::value Field::number(std::string_view answer) const {
  double amount = 0;
  const auto [end, error] = std::from_chars(answer.begin(), answer.end(), amount);
  if (error != std::errc() || end != answer.end() || !std::isfinite(amount)) throw BadInput("Give a number.");
  const bool is_whole = amount == std::trunc(amount) && std::abs(amount) < 0x1p53;
  if (!is_whole && schema_["type"].text() == "integer") throw BadInput("Give a whole number.");
  check_range(amount, "minimum", "maximum", "");
  return is_whole ? json::value(static_cast<std::int64_t>(amount)) : json::value(amount);
}

void Field::check_range(double amount, std::string_view least, std::string_view most, std::string_view unit) const {
  if (schema_[least] && amount < schema_[least].number())
    throw BadInput(fmt::format("Give at least {}{}.", schema_[least].number(), unit));
  if (schema_[most] && amount > schema_[most].number())
    throw BadInput(fmt::format("Give at most {}{}.", schema_[most].number(), unit));
}

std::optional<std::vector<Field>> fields_of(Peek schema) {
  if (schema["properties"].members().size() > max_fields) return std::nullopt;
  std::vector<Field> fields;
  for (const auto& each : schema["properties"].members()) {
    fields.emplace_back(each.key(), Peek(each.value()),
                        std::ranges::count(schema["required"].items(), json::value(each.key())) > 0);
    if (fields.back().choices().size() > max_choices) return std::nullopt;
  }
  return fields;
}

}  // namespace tenon::tools::mcp
