#include "daemon/fetch/paging.hpp"

#include <vector>

#include "daemon/fetch/web_data.hpp"
#include "protocol/types/error.hpp"

namespace tenon::fetch {
namespace {

struct Heading {
  std::size_t offset;
  std::size_t level;
  std::string_view line;
};

std::vector<Heading> headings_in(std::string_view text) {
  std::vector<Heading> headings;
  std::string_view fence;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    const std::size_t level = line.find_first_not_of('#');
    if (!fence.empty()) {
      if (line.starts_with(fence)) fence = {};
    } else if (line.starts_with("```")) {
      fence = line.substr(0, line.find_first_not_of('`'));
    } else if (level >= 1 && level <= 6 && line[level] == ' ') {
      headings.push_back({at, level, line});
    }
    at += line.size() + 1;
  }
  return headings;
}

// As many levels as fit, of the headings before `start` and from `end` on.
std::string contents_of(std::string_view text, std::size_t start, std::size_t end, std::size_t room) {
  const std::vector<Heading> headings = headings_in(text);
  std::string contents;
  for (std::size_t deepest = 1; deepest <= 6; ++deepest) {
    std::string lines;
    for (const auto& [offset, level, line] : headings) {
      if (level <= deepest && (offset < start || offset >= end) && lines.size() <= room)
        lines += fmt::format("\n{} {}", offset, summary(line, 70));
    }
    if (lines.size() > room && contents.size() > room / 4) break;
    if (lines.size() > room) return lines.substr(0, lines.rfind('\n', room)) + "\n…";
    contents = std::move(lines);
  }
  return contents;
}

}  // namespace

std::string part_of(const Document& document, std::size_t offset, std::size_t room, bool with_contents) {
  const std::string_view text = document.text;
  if (offset >= text.size()) throw BadInput(fmt::format("offset {} is past its end, at {}", offset, text.size()));
  const std::size_t start = head(text, offset).size();
  const bool fits = start == 0 && text.size() <= room;
  const std::size_t contents_room = with_contents && !fits ? room / 6 : 0;
  std::string_view part = head(text.substr(start), room - contents_room);
  if (const std::size_t line_end = part.rfind('\n');
      start + part.size() < text.size() && line_end != npos && line_end > part.size() / 2) {
    part = part.substr(0, line_end + 1);
  }
  const std::size_t end = start + part.size();

  std::string shown = document.title.empty() || !with_contents ? "" : fmt::format("Title: {}\n\n", document.title);
  shown += part;
  if (const std::string contents = contents_room > 0 ? contents_of(text, start, end, contents_room) : "";
      !contents.empty())
    shown += "\n\nOther sections, by offset:" + contents;
  shown = as_web_data(shown);
  if (fits) return shown;
  return fmt::format("{}\n[Bytes {} to {} of {}.{}]", shown, start, end, text.size(),
                     end < text.size() ? fmt::format(" Go on with offset={}.", end) : "");
}

}  // namespace tenon::fetch
