#include "tools/workspace/patch.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/diff.hpp"
#include "tools/workspace/excerpt.hpp"
#include "tools/workspace/replace.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_parts = 1000;
constexpr std::size_t max_listed_places = 20;

using Views = std::vector<std::string_view>;

class Parser {
 public:
  explicit Parser(std::string_view patch) : lines_(split_lines(trim(without_bom(patch)))) {
    // In a patch whose own lines end in LF, a CR is part of the text.
    const bool crlf = !lines_.empty() && lines_[0].ends_with("\r\n");
    for (std::string_view& line : lines_) {
      line.remove_suffix(crlf && line.ends_with("\r\n") ? 2 : line.ends_with('\n') ? 1 : 0);
    }
  }

  std::vector<FilePatch> parse() {
    if (lines_.empty() || trim(lines_[0]) != "*** Begin Patch") fail("expected \"*** Begin Patch\"");
    if (trim(lines_.back()) != "*** End Patch") throw BadInput("the patch does not end with \"*** End Patch\"");
    std::vector<FilePatch> files;
    for (at_ = 1; at_ + 1 < lines_.size();) {
      if (trim(line()).empty()) {
        ++at_;
      } else {
        files.push_back(file());
      }
    }
    if (files.empty()) throw BadInput("the patch names no file");
    return files;
  }

 private:
  std::string_view line() const { return lines_[at_]; }
  bool at_header() const { return at_ + 1 == lines_.size() || line().starts_with("***"); }

  [[noreturn]] void fail(std::string_view why) const {
    throw BadInput(fmt::format("line {} of the patch: {}", at_ + 1, why));
  }

  void count_part() {
    if (++parts_ > max_parts) fail(fmt::format("a patch may have {} files and hunks at most", max_parts));
  }

  bool take_path(std::string_view header, std::string_view& path) {
    if (!line().starts_with(header)) return false;
    path = trim(line().substr(header.size()));
    if (path.empty()) fail("the path is missing");
    ++at_;
    return true;
  }

  // The lines up to the next header or hunk, without the empty ones that only set that off.
  std::size_t end_of_body() {
    const std::size_t begin = at_;
    while (!at_header() && !line().starts_with("@@")) ++at_;
    std::size_t end = std::exchange(at_, begin);
    while (end > begin && lines_[end - 1].empty()) --end;
    return end;
  }

  void skip_empty() {
    while (line().empty()) ++at_;
  }

  FilePatch file() {
    count_part();
    FilePatch file{FilePatch::Kind::remove};
    if (take_path("*** Delete File:", file.path)) return file;
    if (take_path("*** Add File:", file.path)) {
      file.kind = FilePatch::Kind::add;
      for (const std::size_t end = end_of_body(); at_ < end; ++at_) {
        if (!line().empty() && line()[0] != '+') fail("each line of a new file starts with \"+\"");
        file.content.append(line().substr(line().empty() ? 0 : 1)) += '\n';
      }
      return file;
    }
    if (!take_path("*** Update File:", file.path)) {
      fail(R"(expected "*** Add File: ", "*** Update File: " or "*** Delete File: " and a path)");
    }
    file.kind = FilePatch::Kind::update;
    take_path("*** Move to:", file.move_to);
    for (skip_empty(); !at_header(); skip_empty()) file.hunks.push_back(hunk());
    if (file.hunks.empty() && file.move_to.empty()) fail("expected a hunk");
    return file;
  }

  Hunk hunk() {
    count_part();
    Hunk hunk;
    for (; line().starts_with("@@"); ++at_) {
      const std::string_view anchor = trim(line().substr(2));
      const bool line_numbers = anchor.starts_with('-') && anchor.find(" @@") != std::string_view::npos;
      if (!anchor.empty() && !line_numbers) hunk.anchors.push_back(anchor);
    }
    for (const std::size_t end = end_of_body(); at_ < end; ++at_) {
      const std::string_view text = line().empty() ? " " : line();
      if (text.starts_with("\\ No newline")) continue;
      if (text.find_first_of(" -+") != 0) fail(R"(each line of a hunk starts with " ", "-" or "+")");
      hunk.lines.push_back({text[0], text.substr(1)});
    }
    if (hunk.lines.empty()) fail("the hunk has no lines");
    skip_empty();
    hunk.at_end = trim(line()) == "*** End of File";
    at_ += hunk.at_end ? 1 : 0;
    return hunk;
  }

  Views lines_;
  std::size_t at_ = 0;
  std::size_t parts_ = 0;
};

// Where the hunks go in a text that is empty or ends with a newline.
class Finder {
 public:
  explicit Finder(std::string_view text) : lines(split_lines(text)), text_(text), folded_(comparable(text)) {
    loose_ = split_lines(folded_);
  }

  // The line at which `hunk` starts, which is not before `cursor`.
  std::size_t place(const Hunk& hunk, std::size_t cursor) {
    std::string wanted;
    for (const auto [mark, text] : hunk.lines) {
      if (mark != '+') wanted.append(text) += '\n';
    }
    const auto [anchor, sure] = follow(hunk.anchors);
    if (wanted.empty()) {
      if (hunk.anchors.empty() || hunk.at_end) return lines.size();
      if (!sure || anchor + 1 < cursor) throw Error("Its @@ line does not tell where to add. Give it context lines.");
      return anchor + 1;
    }

    const std::string folded = comparable(wanted);
    const Views exact_lines = split_lines(wanted), loose_lines = split_lines(folded);
    const std::size_t count = loose_lines.size();
    std::size_t at = std::max(anchor, cursor);
    if (hunk.at_end && lines.size() >= count) at = std::max(at, lines.size() - count);
    std::vector<std::size_t> exact, loose;
    for (; at + count <= lines.size() && exact.size() < max_listed_places; ++at) {
      if (!std::equal(loose_lines.begin(), loose_lines.end(), &loose_[at])) continue;
      const bool same = std::equal(exact_lines.begin(), exact_lines.end(), &lines[at],
                                   [](auto a, auto b) { return without_ending(a) == without_ending(b); });
      (same ? exact : loose).push_back(at);
      if (sure) break;
    }
    std::vector<std::size_t>& found = exact.empty() ? loose : exact;
    if (found.empty()) throw_not_found(wanted, folded, hunk.at_end);
    tolerant = tolerant || exact.empty();
    if (found.size() == 1) return found[0];

    found.resize(std::min(found.size(), max_listed_places));
    for (std::size_t& line : found) ++line;
    throw Error(fmt::format("It fits at lines {}. Add context lines, or an @@ line that occurs once above the place.",
                            fmt::join(found, ", ")));
  }

  Views lines;
  bool tolerant = false;

 private:
  // The line of the last anchor, and whether any anchor had only one line to stand for.
  std::pair<std::size_t, bool> follow(const Views& anchors) const {
    std::size_t from = 0;
    bool sure = false;
    for (const std::string_view given : anchors) {
      const std::string anchor = comparable(given);
      std::vector<std::size_t> whole, partial;
      for (std::size_t at = from; at < loose_.size(); ++at) {
        if (const std::string_view line = trim(loose_[at]); line.find(anchor) != std::string_view::npos) {
          (line == anchor ? whole : partial).push_back(at);
        }
      }
      const auto& found = whole.empty() ? partial : whole;
      if (found.empty()) {
        throw Error(fmt::format("No line has \"{}\". After @@, copy a line from above the place, or write nothing.",
                                summary(given, 120)));
      }
      from = found[0];
      sure = sure || found.size() == 1;
    }
    return {from, sure};
  }

  [[noreturn]] void throw_not_found(std::string_view wanted, const std::string& folded, bool at_end) const {
    if (folded_.starts_with(folded) || folded_.find('\n' + folded) != std::string::npos) {
      throw Error(at_end ? "Its lines are not the file's last. Leave out \"*** End of File\"."
                         : "Its lines are only above its @@ line or the hunk before. Keep hunks in the file's order, "
                           "and let none overlap.");
    }
    throw Error("Its context and \"-\" lines were not found. " + describe_nearest(text_, wanted));
  }

  std::string_view text_;
  std::string folded_;
  Views loose_;
};

std::string_view ending_of(std::string_view line) { return line.ends_with("\r\n") ? "\r\n" : "\n"; }

}  // namespace

std::vector<FilePatch> parse_patch(std::string_view patch) { return Parser(patch).parse(); }

Patched apply_hunks(std::string_view text, const std::vector<Hunk>& hunks) {
  const bool unfinished = !text.empty() && !text.ends_with('\n');
  std::string whole(text);
  if (unfinished) whole += text.ends_with('\r') ? "\r\n" : ending_of(text.substr(0, text.rfind('\n') + 1));
  Finder finder(whole);
  const Views& lines = finder.lines;

  std::string out;
  std::size_t cursor = 0;
  for (const Hunk& hunk : hunks) {
    std::size_t start = 0;
    try {
      start = finder.place(hunk, cursor);
    } catch (const Error& error) {
      throw Error(fmt::format("Hunk {} does not apply. {}", &hunk - hunks.data() + 1, error.what()));
    }
    while (cursor < start) out += lines[cursor++];
    for (const auto [mark, added] : hunk.lines) {
      if (mark == ' ') out += lines[cursor];
      if (mark != '+') {
        ++cursor;
      } else {
        const bool plain = lines.empty() || added.ends_with('\r');
        out.append(added) += plain ? "\n" : ending_of(lines[std::max<std::size_t>(cursor, 1) - 1]);
      }
    }
  }
  while (cursor < lines.size()) out += lines[cursor++];
  if (unfinished) out.resize(without_ending(out).size());
  return {std::move(out), finder.tolerant};
}

}  // namespace tenon::tools
