#include "clients/tui/layout/cards.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "clients/cli/figures.hpp"
#include "clients/cli/spelling.hpp"
#include "clients/tui/layout/diff.hpp"
#include "clients/tui/layout/highlight.hpp"
#include "clients/tui/layout/theme.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

constexpr std::size_t all = std::numeric_limits<std::size_t>::max();
constexpr std::size_t output_lines = 5, diff_lines = 30, command_lines_shown = 6, prompt_lines = 16,
                      live_bytes = 16'384;
constexpr std::string_view gutter = "  │ ";

Line folded(std::size_t count, std::string_view margin) {
  return Line(fmt::format("{}… {} (ctrl+o)", margin, counted(count, "more line")), {Ink::dim, 0}, Flow::clip);
}

void fold(Lines& lines, std::size_t most, Detail detail, std::string_view margin) {
  if (detail == Detail::whole || lines.size() <= most + 1) return;
  const std::size_t more = lines.size() - most;
  lines.resize(most);
  lines.push_back(folded(more, margin));
}

Lines heading(const Call& call, std::string_view mark, Ink ink, Detail detail) {
  Line start(fmt::format("{} ", mark), {ink});
  if (!call.command.empty()) {
    Lines lines = command_lines(call.command, "");
    fold(lines, command_lines_shown, detail, "  ");
    lines.resize(std::max<std::size_t>(lines.size(), 1));
    start.flow = Flow::terminal;
    lines[0] = start.add("Run ", {Ink::plain, bold}).add(lines[0]);
    return lines;
  }
  const std::string_view title = call.title, verb = title.substr(0, title.find(' '));
  start.add(verb, {Ink::plain, bold}).add(title.substr(verb.size(), 1)).hanging(2);
  return {start.add(trim(title.substr(verb.size())), {}, call.path.empty() ? "" : file_link(call.path))};
}

// A command's end says most. Of other output, its start does.
Lines output_of(const Call& call, Detail detail) {
  const std::string text = printable(call.output);
  std::vector<std::string_view> parts = split_lines(text);
  if (detail == Detail::folded) std::erase_if(parts, [](std::string_view part) { return trim(part).empty(); });
  const bool is_command = call.kind == "execute";
  if (!parts.empty() && parts.back() == "[Exit status 0]") parts.pop_back();  // The mark says so.
  const std::size_t more =
      detail == Detail::folded && parts.size() > output_lines + 1 ? parts.size() - output_lines : 0;
  const Ink ink = call.status == "failed" && !is_command ? Ink::bad : Ink::dim;
  Lines lines;
  if (more > 0 && is_command) lines.push_back(folded(more, gutter));
  for (std::size_t n = 0; n < parts.size() - more; ++n) {
    Line& line = lines.emplace_back(gutter, Style{Ink::dim},
                                    detail == Detail::whole || (is_command && call.status == "failed")
                                        ? Flow::cells
                                        : (is_command ? Flow::clip : Flow::words));
    line.hang = line.spans;
    line.add(head(parts[is_command ? n + more : n], detail == Detail::whole ? all : 600), {ink});
  }
  if (more > 0 && !is_command) lines.push_back(folded(more, gutter));
  return lines;
}

}  // namespace

void Call::update(Peek fields) {
  id = fields["toolCallId"].text();
  if (fields["status"]) status = fields["status"].text();
  if (fields["title"]) {
    title = fields["title"].text();
    kind = fields["kind"].text();
    path = fields["locations"][0]["path"].text();
    if (kind == "execute") command = trim(fields["rawInput"]["command"].text());
    has_terminal = fields["rawInput"]["terminal"].is_true();
  }
  if (!fields["content"]) return;
  output.clear();
  patches.clear();
  for (const json::value& each : fields["content"].items()) {
    const Peek item(each);
    if (item["patch"])
      patches.push_back({std::string(item["changes"][0]["path"].text()), std::string(item["patch"]["text"].text())});
    output += item["content"]["text"].text();
  }
}

void Call::add_output(std::string_view text) {
  output += text;
  if (output.size() > 2 * live_bytes) output = std::string(tail(output, live_bytes));
}

Lines command_lines(std::string_view command, std::string_view margin) {
  Highlighter shell("sh");
  Lines lines;
  const std::string whole = cli::spelled_out(command);
  for (const std::string_view part : split_lines(whole)) {
    lines.emplace_back(margin, Style{}, margin.empty() ? Flow::terminal : Flow::cells)
        .add(shell.next(part))
        .hanging(width_of(margin));
  }
  return lines;
}

Lines patch_lines(const Call& call, Detail detail) {
  Lines lines;
  for (const auto& [path, text] : call.patches) {
    ShownDiff diff = show_diff(text, path, detail == Detail::whole ? all : diff_lines);
    if (call.patches.size() > 1)
      lines.emplace_back("  ").add(cli::spelled_out(path), {Ink::plain, bold}, file_link(path)).add(tally(diff));
    append(lines, std::move(diff.lines));
    if (diff.left_out > 0) lines.push_back(folded(diff.left_out, "  "));
  }
  return lines;
}

Lines call_card(const Call& call, Detail detail) {
  const bool worked = call.status == "completed";
  Lines lines =
      heading(call, worked ? "●" : "✗", worked ? Ink::good : (call.status == "failed" ? Ink::bad : Ink::dim), detail);
  const bool is_lookup = call.kind == "read" || call.kind == "search" || call.kind == "fetch";
  if (call.patches.size() == 1) lines[0].add(tally(show_diff(call.patches[0].text, "", 0)));
  if (worked && is_lookup) lines[0].add(" · " + counted(split_lines(call.output).size(), "line"), {Ink::dim});
  append(lines, patch_lines(call, detail));
  const bool speaks_for_itself =
      !call.patches.empty() ||
      (detail == Detail::folded && (is_lookup || call.kind == "think" || call.kind == "switch_mode"));
  if (!worked || !speaks_for_itself) append(lines, output_of(call, detail));
  return lines;
}

Lines running_card(const Call& call, std::string_view spinner) {
  const bool started = call.status != "pending" || !call.output.empty();
  Lines lines = heading(call, started ? spinner : "○", started ? Ink::accent : Ink::dim, Detail::folded);
  const std::string recent = printable(tail(call.output, 2'048));
  Lines output = lines_of(recent, {Ink::dim}, gutter);
  keep_last(output, output_lines + 1);
  for (Line& line : output) line.flow = Flow::clip;
  append(lines, std::move(output));
  return lines;
}

std::string text_in(Peek content) {
  std::string text;
  for (const json::value& each : content.items()) {
    const Peek block(each);
    if (!text.empty()) text += '\n';
    text += block["text"] ? block["text"].text() : (block["type"].text() == "image" ? "[image]" : "[attachment]");
  }
  return text;
}

Lines prompt_card(std::string_view text, Detail detail) {
  Lines lines;
  for (const std::string_view part : split_lines(trim(text))) {
    lines.emplace_back(lines.empty() ? "❯ " : "  ", Style{Ink::accent, bold}).add(part).hanging(2);
  }
  fold(lines, prompt_lines, detail, "  ");
  for (Line& line : lines) line.fill = Paper::band;
  return lines;
}

Lines thought_card(std::string_view text, Detail detail) {
  if (detail == Detail::whole) return lines_of(trim(text), {Ink::dim, italic}, "┊ ");
  std::string gist = summary(text, 300);
  std::erase(gist, '*');
  return {Line("∴ Thought: " + gist, {Ink::dim, italic}, Flow::clip)};
}

}  // namespace tenon::tui
