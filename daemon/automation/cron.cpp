#include "daemon/automation/cron.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>
#include <sstream>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/fd.hpp"
#include "protocol/types/text.hpp"

namespace tenon::automation {
namespace {

using Moment = cctz::time_point<cctz::seconds>;

constexpr std::string_view own_zone = "localtime";
constexpr std::size_t max_expression = 1'000;

struct CronField {
  std::string_view name;
  int least, most;
  std::string_view words;  // For the values from `least` on.
};

constexpr CronField minute_field{"minute", 0, 59}, hour_field{"hour", 0, 23}, day_field{"day of the month", 1, 31};
constexpr CronField month_field{
    "month", 1, 12, "january february march april may june july august september october november december"};
constexpr CronField weekday_field{"day of the week", 0, 7, "sunday monday tuesday wednesday thursday friday saturday"};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> nicknames{{{"@hourly", "0 * * * *"},
                                                                                  {"@daily", "0 0 * * *"},
                                                                                  {"@midnight", "0 0 * * *"},
                                                                                  {"@weekly", "0 0 * * 0"},
                                                                                  {"@monthly", "0 0 1 * *"},
                                                                                  {"@yearly", "0 0 1 1 *"},
                                                                                  {"@annually", "0 0 1 1 *"}}};

std::optional<int> whole_number(std::string_view text, int least, int most) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() && value >= least && value <= most ? std::optional(value)
                                                                                      : std::nullopt;
}

int value_of(std::string_view text, const CronField& field) {
  int value = field.least;
  for (const auto word : std::views::split(field.words, ' ')) {
    if (text.size() >= 3 && std::string_view(word.begin(), word.end()).starts_with(text)) return value;
    ++value;
  }
  if (const auto number = whole_number(text, field.least, field.most)) return *number;
  throw BadInput(fmt::format("the {} must be from {} to {}{}, not \"{}\"", field.name, field.least, field.most,
                             field.words.empty() ? "" : " or a name", summary(text, 40)));
}

std::bitset<60> values_of(std::string_view list, const CronField& field) {
  std::bitset<60> values;
  for (const auto part : std::views::split(list, ',')) {
    const std::string_view whole(part.begin(), part.end()), range = whole.substr(0, whole.find('/'));
    const bool has_step = range.size() < whole.size();
    const auto step = has_step ? whole_number(whole.substr(range.size() + 1), 1, field.most) : 1;
    if (!step) {
      throw BadInput(fmt::format("a step of the {} must be from 1 to {}, unlike that in \"{}\"", field.name, field.most,
                                 summary(whole, 40)));
    }
    const std::size_t dash = range.find('-');
    const int first = range == "*" ? field.least : value_of(range.substr(0, dash), field);
    int last = range == "*" || has_step ? field.most : first;
    if (dash != npos) last = value_of(range.substr(dash + 1), field);
    if (&field == &weekday_field && first > 0 && last == 0) last = 7;  // As in mon-sun.
    if (last < first) {
      throw BadInput(
          fmt::format("the range \"{}\" of the {} runs backwards; write it as two", summary(range, 40), field.name));
    }
    for (int value = first; value <= last; value += *step) values.set(value);
  }
  return values;
}

std::vector<std::string> fields_of(std::string_view expression) {
  if (expression.size() > max_expression) throw BadInput("a cron expression may have 1,000 bytes");
  std::string text = lowercase(trim(expression));
  for (const auto& [nickname, meaning] : nicknames) {
    if (text == nickname) text = meaning;
  }
  std::istringstream words(text);
  std::vector<std::string> fields{std::istream_iterator<std::string>(words), {}};
  if (fields.size() == 5) return fields;
  throw BadInput(fmt::format(
      "\"{}\" is no cron expression: it takes a minute, an hour, a day of the month, a month and a day of the week, as "
      "in \"30 9 * * mon-fri\", or is @hourly, @daily, @weekly, @monthly or @yearly",
      summary(expression, 60)));
}

cctz::time_zone zone_named(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '_' || c == '-' || c == '+';
  };
  cctz::time_zone zone;
  if (lowercase(name) == "utc") return cctz::utc_time_zone();
  if (name.size() <= 64 && !name.starts_with('/') && std::ranges::all_of(name, is_plain) &&
      cctz::load_time_zone(name == own_zone ? "/etc/localtime" : name, &zone)) {
    return zone;
  }
  throw BadInput(fmt::format("there is no time zone \"{}\" in /usr/share/zoneinfo; name one such as Europe/Berlin",
                             summary(name, 64)));
}

std::int64_t seconds_of(Moment moment) { return moment.time_since_epoch().count(); }

}  // namespace

std::string usual_zone(const Environment& environment) {
  constexpr std::string_view folder = "zoneinfo/";
  std::string name = variable(environment, "TZ");
  if (name.starts_with(':')) name.erase(0, 1);
  if (name.empty() || name == "/etc/localtime") {
    std::error_code error;
    name = fs::canonical("/etc/localtime", error);
    if (name.find(folder) == npos) return std::string(error ? "UTC" : own_zone);
  }
  return name.find(folder) == npos ? name : name.substr(name.find(folder) + folder.size());
}

Cron::Cron(std::string_view expression, const std::string& zone) : zone_(zone_named(zone)) {
  const std::vector<std::string> fields = fields_of(expression);
  minutes_ = values_of(fields[0], minute_field);
  hours_ = values_of(fields[1], hour_field);
  days_ = values_of(fields[2], day_field);
  months_ = values_of(fields[3], month_field);
  weekdays_ = values_of(fields[4], weekday_field);
  if (weekdays_[0]) weekdays_.set(7);
  either_day_ = !fields[2].starts_with('*') && !fields[4].starts_with('*');
  if (!next(0)) throw BadInput(fmt::format("\"{}\" never comes: there is no such day", summary(expression, 60)));
}

bool Cron::is_on(cctz::civil_day day) const {
  if (!months_[day.month()]) return false;
  const bool by_number = days_[day.day()], by_name = weekdays_[static_cast<int>(cctz::get_weekday(day)) + 1];
  return either_day_ ? by_number || by_name : by_number && by_name;
}

std::optional<std::int64_t> Cron::next(std::int64_t after) const {
  using Lookup = cctz::time_zone::civil_lookup;
  constexpr int longest_wait = 41 * 366;  // For a 29 February that is a given day of the week.
  constexpr int longest_setback = 3;      // In hours: a time of day that has passed may come again.
  const bool is_hourly = hours_.count() == 24;
  const cctz::civil_hour start = cctz::civil_hour(zone_.lookup(Moment(cctz::seconds(after))).cs) - longest_setback;
  std::optional<std::int64_t> repeated;
  for (cctz::civil_day day(start), end = day + longest_wait; day < end; ++day) {
    if (!is_on(day)) continue;
    for (cctz::civil_minute time = std::max<cctz::civil_minute>(day, start); time < day + 1; ++time) {
      if (!hours_[time.hour()] || !minutes_[time.minute()]) continue;
      const Lookup found = zone_.lookup(cctz::civil_second(time));
      if (found.kind == Lookup::SKIPPED && is_hourly) continue;
      const std::int64_t first = seconds_of(found.kind == Lookup::SKIPPED ? found.trans : found.pre);
      if (first > after) return std::min(first, repeated.value_or(first));
      if (is_hourly && !repeated && seconds_of(found.post) > after) repeated = seconds_of(found.post);
    }
  }
  return std::nullopt;
}

std::string Cron::shown(std::int64_t time) const {
  return cctz::format("%Y-%m-%d %H:%M %Z", Moment(cctz::seconds(time)), zone_);
}

}  // namespace tenon::automation
