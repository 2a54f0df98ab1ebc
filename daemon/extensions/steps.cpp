#include "daemon/extensions/steps.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/extensions/front_matter.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::extensions {
namespace {

constexpr std::string_view marks = " ~x";  // By TodoStatus.

struct Boxed {
  Todo step;
  std::string bullet = "- ";
  std::string below;  // Its indented lines.
  std::string after;  // What stands between those and the next step.
};

struct Layout {
  std::string before;
  std::vector<Boxed> steps;
};

std::optional<Boxed> boxed_in(std::string_view line) {
  const std::size_t box = line.find(" [");
  if (box == 0 || box == npos || !holds_only(line.substr(0, box), "-*+.)0123456789")) return std::nullopt;
  const std::string_view rest = line.substr(box + 2);
  if (rest.size() < 4 || rest.substr(1, 2) != "] " || one_line(rest.substr(3)).empty()) return std::nullopt;
  const std::size_t mark = marks.find(lowercase(rest.substr(0, 1)));
  if (mark == npos) return std::nullopt;
  return Boxed{{one_line(rest.substr(3)), static_cast<TodoStatus>(mark)}, std::string(line.substr(0, box + 1))};
}

Layout layout_of(std::string_view document, bool under_heading) {
  Layout layout;
  std::size_t level = 0;  // Of the heading, while under it.
  bool in_code = false;
  while (!document.empty()) {
    const std::string_view line = take_line(document);
    if (line.starts_with("```")) in_code = !in_code;
    if (const std::size_t depth = std::min(line.find_first_not_of('#'), line.size()); depth > 0 && !in_code) {
      if (depth <= level) level = 0;
      if (level == 0 && lowercase(trim(line.substr(depth))) == "steps") level = depth;
    }
    if (auto boxed = in_code || (under_heading && level == 0) ? std::nullopt : boxed_in(line)) {
      layout.steps.push_back(std::move(*boxed));
    } else if (layout.steps.empty()) {
      layout.before.append(line) += '\n';
    } else {
      Boxed& last = layout.steps.back();
      const bool is_detail = last.after.empty() && (line.starts_with(' ') || line.starts_with('\t'));
      (is_detail ? last.below : last.after).append(line) += '\n';
    }
  }
  return layout;
}

Layout layout_of(std::string_view document) {
  Layout layout = layout_of(document, true);
  return layout.steps.empty() ? layout_of(document, false) : layout;
}

std::string boxed_line(std::string_view bullet, const Todo& step) {
  return fmt::format("{}[{}] {}\n", bullet, marks[static_cast<std::size_t>(step.status)], one_line(step.content));
}

auto find_step(auto& steps, const Todo& step) { return std::ranges::find(steps, step.content, &Todo::content); }

}  // namespace

Steps steps_in(std::string_view document) {
  Steps steps;
  for (Boxed& boxed : layout_of(document).steps) steps.push_back(std::move(boxed.step));
  return steps;
}

std::string step_lines(const Steps& steps) {
  std::string lines;
  for (const Todo& step : steps) lines += boxed_line("- ", step);
  return lines;
}

std::string with_steps(std::string_view document, const Steps& steps) {
  Layout layout = layout_of(document);
  std::vector<Boxed>& old = layout.steps;
  std::vector<std::string> details(steps.size());
  for (std::size_t n = 0; n < steps.size(); ++n) {
    const auto same = std::ranges::find_if(
        old, [&](const Boxed& each) { return each.step.content == steps[n].content && !each.below.empty(); });
    if (same != old.end()) details[n] = std::exchange(same->below, "");
  }

  // What lies between steps stays before the step that it was before, or else after the one that it was after.
  std::string text = std::move(layout.before);
  std::size_t passed = 0;
  const auto pass_to = [&](std::size_t end) {
    for (; passed < end; ++passed) text += old[passed].below + old[passed].after;
  };
  for (std::size_t n = 0; n < steps.size(); ++n) {
    const auto same = std::ranges::find(old, steps[n].content, [](const Boxed& each) { return each.step.content; });
    const std::size_t place = old.size() == steps.size() ? n : static_cast<std::size_t>(same - old.begin());
    if (place < old.size()) pass_to(place);
    text += boxed_line(old[std::min(place, old.size() - 1)].bullet, steps[n]) + details[n];
  }
  pass_to(old.size());
  return text;
}

Steps merged_steps(const Steps& base, const Steps& of_document, const Steps& of_list) {
  if (step_lines(of_document) == step_lines(base)) return of_list;
  if (step_lines(of_list) == step_lines(base)) return of_document;
  Steps merged = of_document;
  std::erase_if(merged, [&](const Todo& step) {
    return find_step(base, step) != base.end() && find_step(of_list, step) == of_list.end();
  });
  for (const Todo& step : of_list) {
    const auto was = find_step(base, step);
    if (was != base.end() && was->status == step.status) continue;
    if (const auto known = find_step(merged, step); known != merged.end()) {
      known->status = step.status;
    } else if (was == base.end()) {
      merged.push_back(step);
    }
  }
  return merged;
}

}  // namespace tenon::extensions
