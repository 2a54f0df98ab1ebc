#include "clients/tui/layout/standing.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clients/cli/figures.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

using namespace std::chrono_literals;

std::string text(Peek value) { return std::string(value.text()); }

Line todo_line(const Todo& todo) {
  if (todo.status == TodoStatus::completed)
    return Line("  ✓ ", {Ink::good}, Flow::clip).add(todo.content, {Ink::dim, struck});
  if (todo.status == TodoStatus::in_progress)
    return Line("  ▸ ", {Ink::accent}, Flow::clip).add(todo.content, {Ink::plain, bold});
  return Line("  ○ ", {Ink::dim}, Flow::clip).add(todo.content);
}

Ink ink_of_mode(std::string_view mode) {
  if (mode == "bypass") return Ink::bad;
  if (mode == "plan") return Ink::link;
  return mode == "ask" ? Ink::accent : Ink::good;
}

std::string dollars(double cost) { return fmt::format("${:.{}f}", cost, cost < 0.1 ? 3 : 2); }

Lines figures(const Standing& standing) {
  Lines all;
  const Usage& usage = standing.usage;
  if (standing.jobs > 0) all.emplace_back(counted(standing.jobs, "job"), Style{Ink::good});
  if (standing.window_size > 0) {
    const std::int64_t percent = (100 * standing.window_used + standing.window_size - 1) / standing.window_size;
    all.emplace_back(fmt::format("{}% context", percent), Style{percent >= 75 ? Ink::warning : Ink::dim});
  }
  if (usage.cost > 0) all.emplace_back(dollars(usage.cost) + (usage.unpriced > 0 ? "+" : ""), Style{Ink::dim});
  if (usage.cached > 0 && usage.input > 0)
    all.emplace_back(fmt::format("{}% cached", 100 * usage.cached / usage.input), Style{Ink::dim});
  if (standing.tokens_per_second >= 1)
    all.emplace_back(fmt::format("{:.0f} tok/s", standing.tokens_per_second), Style{Ink::dim});
  return all;
}

}  // namespace

void Standing::update(Peek update, Clock::time_point now) {
  const std::string_view kind = update["sessionUpdate"].text();
  if (kind == "agent_message_chunk" || kind == "agent_thought_chunk") {
    streaming_since = streaming_since.value_or(now);
  } else if (kind == "state_update") {
    if (!is_busy()) busy_since = now;
    activity = from_json<event::Activity>(update["state"].value());
    if (!is_busy()) streaming_since.reset();
  } else if (kind == "usage_update") {
    window_used = update["used"].integer();
    window_size = update["size"].integer();
    const std::int64_t before = usage.output;
    if (const Peek ours = update["_meta"]["tenon"]) usage = from_json<Usage>(ours.value());
    const std::chrono::duration<double> took = now - std::exchange(streaming_since, {}).value_or(now);
    if (took > 200ms) tokens_per_second = static_cast<double>(usage.output - before) / took.count();
  } else if (kind == "config_option_update") {
    set_options(update["configOptions"]);
  } else if (kind == "session_info_update") {
    title = update["title"].text();
  } else if (kind == "plan_update") {
    todos = from_json<std::vector<Todo>>(update["plan"]["entries"].value());
  } else if (kind == "available_commands_update") {
    commands.clear();
    for (const json::value& each : update["availableCommands"].items()) {
      commands.push_back(
          {text(Peek(each)["name"]), text(Peek(each)["description"]), text(Peek(each)["input"]["hint"])});
    }
  }
}

void Standing::set_options(Peek list) {
  options.clear();
  for (const json::value& each : list.items()) {
    const Peek option(each);
    options.push_back(
        {text(option["configId"]), text(option["name"]), text(option["category"]), text(option["currentValue"])});
    for (const json::value& choice : option["options"].items())
      options.back().choices.push_back({text(Peek(choice)["value"]), text(Peek(choice)["description"])});
  }
}

const event::Option* Standing::option(std::string_view id) const {
  const auto found = std::ranges::find(options, id, &event::Option::id);
  return found == options.end() ? nullptr : &*found;
}

std::string Standing::value(std::string_view id) const { return option(id) != nullptr ? option(id)->value : ""; }

std::string elapsed_text(Clock::duration time) { return cli::duration_text(time / 1s); }

Lines agenda(const Standing& standing, int most_todos) {
  Lines lines;
  const auto& todos = standing.todos;
  const auto first_open =
      std::ranges::find_if(todos, [](const Todo& todo) { return todo.status != TodoStatus::completed; });
  const std::string goal = summary(standing.goal, 80);
  if (first_open != todos.end()) {
    const auto done = std::ranges::count(todos, TodoStatus::completed, &Todo::status);
    lines.emplace_back(fmt::format("To do: {} of {} done · {}", done, todos.size(), goal), Style{Ink::dim}, Flow::clip);
    const std::ptrdiff_t shown = std::min<std::ptrdiff_t>(standing.is_busy() ? most_todos : 0, std::ssize(todos));
    const std::ptrdiff_t from =
        std::clamp<std::ptrdiff_t>(first_open - todos.begin() - 1, 0, std::ssize(todos) - shown);
    for (std::ptrdiff_t n = from; n < from + shown; ++n) lines.push_back(todo_line(todos[n]));
  } else if (standing.is_busy() && !goal.empty() && goal != standing.title) {
    lines.emplace_back("Goal: " + goal, Style{Ink::dim}, Flow::clip);
  }
  return lines;
}

Lines queue_lines(const Standing& standing) {
  Lines lines;
  for (std::size_t n = 0; n < std::min<std::size_t>(standing.queue.size(), 3); ++n) {
    const method::QueuedMessage& message = standing.queue[n];
    const char* label = message.held ? "↳ held (/queue send): " : (message.steer ? "↳ next: " : "↳ queued: ");
    lines.emplace_back(label, Style{Ink::accent}, Flow::clip).add(summary(message.text, 300), {Ink::dim});
  }
  if (standing.queue.size() > 3)
    lines.emplace_back(fmt::format("↳ and {} more (/queue)", standing.queue.size() - 3), Style{Ink::dim});
  return lines;
}

Line status_line(const Standing& standing, std::string_view hint, int columns) {
  const std::string mode = standing.value("mode"), model = standing.value("model"), effort = standing.value("effort");
  Line left("  ");
  left.add(mode, {ink_of_mode(mode), bold});
  if (const std::string agent = standing.value("agent"); !agent.empty() && agent != "code")
    left.add(" · ", {Ink::dim}).add("@" + agent, {Ink::accent});
  if (!model.empty()) left.add(" · " + model.substr(model.rfind('/') + 1), {Ink::dim});
  if (!effort.empty() && effort != "default") left.add(" · " + effort, {Ink::dim});
  if (!hint.empty()) {
    const Line words(hint, {Ink::warning});
    const int room = columns - left.width() - 3;
    return room < 24 ? clipped(Line("  ").add(words), columns) : spread(left, clipped(words, room), columns - 1);
  }
  Lines parts = figures(standing);
  if (parts.empty()) parts.emplace_back("? for keys", Style{Ink::dim});
  Line right;
  for (const Line& part : parts) {
    if (left.width() + right.width() + part.width() + 6 > columns) break;
    right.add(right.spans.empty() ? "" : " · ", {Ink::dim}).add(part);
  }

  return spread(left, right, columns - 1);
}

Lines turn_footer(const TurnEnd& end, Clock::duration took) {
  switch (end.stop) {
    case Stop::cancelled: return lines_of("Interrupted.", {Ink::warning});
    case Stop::length: return lines_of("The reply was cut off at the model's output limit.", {Ink::warning});
    case Stop::refusal: return lines_of("The model refused to answer.", {Ink::warning});
    case Stop::limit:
    case Stop::error: return lines_of(end.error.value_or("The turn failed."), {Ink::bad});
    default: break;
  }
  if (took < 10s) return {};
  return lines_of(
      fmt::format("Done in {}{}", elapsed_text(took), end.usage.cost > 0 ? " · " + dollars(end.usage.cost) : ""),
      {Ink::dim});
}

}  // namespace tenon::tui
