#include "daemon/undo/file_review.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/policy/secret_files.hpp"
#include "daemon/undo/merge.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::undo {
namespace {

constexpr std::size_t prefix_size = 4, rest_size = 8;

std::optional<std::string> mode_text(const Version& version) {
  return version.exists() ? std::optional(fmt::format("{:o}", version.mode)) : std::nullopt;
}

// In UTF-8, where the file's encoding is known. They point into `text`.
std::vector<std::string_view> decoded(const fs::path& path, std::string_view bytes, tools::Lines lines,
                                      std::string& text) {
  try {
    const tools::Workspace anywhere;
    text = tools::TextFile(anywhere, path, bytes).text();
  } catch (const Error&) {
    text = bytes;
  }
  std::vector<std::string_view> split = tools::split_lines(text);
  if (split.size() != lines.size()) split.assign(lines.begin(), lines.end());
  return split;
}

tools::Change turned(const tools::Change& change) {
  return {change.new_begin, change.new_end, change.old_begin, change.old_end};
}

// Where the lines [begin, end) are after these changes. The range grows to take in those that it meets.
std::pair<std::size_t, std::size_t> follow(std::size_t begin, std::size_t end, std::span<const tools::Change> later) {
  std::pair place(begin, end);
  for (const tools::Change& change : later) {
    if (change.old_end <= begin) {
      place.first = begin - change.old_end + change.new_end;
    } else if (change.old_begin <= begin) {
      place.first = change.new_begin;
    }
    if (change.old_begin < end) place.second = std::max(end, change.old_end) - change.old_end + change.new_end;
  }
  return std::minmax({place.first, place.second});
}

}  // namespace

std::string FileReview::id_prefix(const std::string& name) { return fingerprint(name).substr(0, prefix_size); }

FileReview::FileReview(Contents& contents, const fs::path& root, std::vector<Change> changes)
    : contents_(contents), path_(root / changes.at(0).path), changes_(std::move(changes)), name_(changes_[0].path) {
  base_ = now_ = contents.found_at(path_);
  for (const Change& change : changes_) {
    auto [version, conflict] = contents.reverted(change, base_, true);
    base_ = std::move(version);
    if (conflict_.empty()) conflict_ = std::move(conflict);
  }
  const std::string all = fmt::format("{} {} {} {} {}", name_, base_.mode, base_.hash, now_.mode, now_.hash);
  id_ = id_prefix(name_) + fingerprint(all).substr(0, rest_size);
  if (base_.hash != now_.hash) find_hunks();
}

void FileReview::find_hunks() {
  base_bytes_ = contents_.of(base_, name_);
  now_bytes_ = contents_.of(now_, name_);
  auto base_lines = lines_of(base_bytes_), now_lines = lines_of(now_bytes_);
  binary_ = !base_lines || !now_lines;
  if (!base_lines || !now_lines) return;
  base_lines_ = std::move(*base_lines);
  now_lines_ = std::move(*now_lines);

  // An id comes from the hunk's text, so it outlasts changes elsewhere in the file. Twins go by their place too.
  std::map<std::string, int> counts;
  for (tools::DiffHunk& hunk : tools::hunks_of(tools::diff_lines(base_lines_, now_lines_), base_lines_.size())) {
    std::string text = name_;
    for (std::size_t line = hunk.lines.old_begin; line < hunk.lines.old_end; ++line) text += base_lines_[line];
    text += '\0';
    for (std::size_t line = hunk.lines.new_begin; line < hunk.lines.new_end; ++line) text += now_lines_[line];
    ++counts[hunks_.emplace_back(Hunk{std::move(hunk), fingerprint(text)}).id];
  }
  for (Hunk& each : hunks_) {
    if (const int twins = counts[each.id]; twins > 1) {
      each.id = fingerprint(fmt::format("{} {} {}", each.id, twins, each.hunk.lines.new_begin));
    }
    each.id = id_prefix(name_) + each.id.substr(0, rest_size);
  }
}

method::ChangedFile FileReview::shown(bool reversed, bool with_hunks) const {
  method::ChangedFile file{id_, to_utf8(path_), mode_text(reversed ? now_ : base_), mode_text(reversed ? base_ : now_)};
  for (const Change& change : changes_) {
    if (std::ranges::count(file.turns, change.turn) == 0) file.turns.insert(file.turns.begin(), change.turn);
    if (change.doubt != Doubt::none) file.uncertain = reason_for(change.doubt);
  }
  if (!conflict_.empty()) file.conflict = conflict_;
  if (binary_) file.hidden = "it is binary";
  if (hunks_.empty()) return file;
  if (!with_hunks) file.hidden = "there is too much to show at once; ask for this file alone";
  if (policy::is_secret(path_)) file.hidden = "it is a secret file";
  if (file.hidden) return file;

  std::string base_text, now_text;
  const auto base = decoded(path_, base_bytes_, base_lines_, base_text);
  const auto now = decoded(path_, now_bytes_, now_lines_, now_text);
  for (const Hunk& each : hunks_) {
    tools::DiffHunk hunk = each.hunk;
    if (reversed) {
      hunk.lines = turned(hunk.lines);
      std::ranges::transform(hunk.changes, hunk.changes.begin(), turned);
    }
    std::string text;
    tools::append_hunk(text, hunk, reversed ? now : base, reversed ? base : now);
    constexpr std::size_t most = std::size_t{1} << 20;
    if (text.size() > most) text = std::string(head(text, most)) + "\n\\ The rest is too large to show\n";
    file.hunks.push_back({each.id, static_cast<std::int64_t>(each.hunk.lines.new_begin + 1), to_utf8(std::move(text))});
  }
  return file;
}

bool FileReview::choose(const std::string& id) {
  const auto found = std::ranges::find(hunks_, id, &Hunk::id);
  if (found != hunks_.end()) found->chosen = true;
  return found != hunks_.end();
}

bool FileReview::all_chosen() const {
  return !hunks_.empty() && std::ranges::all_of(hunks_, &Hunk::chosen) &&
         (base_.mode == now_.mode || !base_.is_file() || !now_.is_file());
}

bool FileReview::is_chosen(std::size_t begin, std::size_t end) const {
  return std::ranges::any_of(hunks_, [&](const Hunk& each) {
    const tools::Change& lines = each.hunk.lines;
    const bool at_edge = lines.new_begin == 0 || lines.new_end == now_lines_.size();
    return each.chosen && ((begin < lines.new_end && end > lines.new_begin) ||
                           (at_edge && begin == end && (end == 0 ? lines.new_begin == 0 : end == lines.new_end)));
  });
}

std::string FileReview::chosen_lines() const {
  std::string text;
  for (const auto& [hunk, id, chosen] : hunks_) {
    if (!chosen) continue;
    const std::size_t first = hunk.changes.front().new_begin + 1, last = hunk.changes.back().new_end;
    text += fmt::format("{}{}{}", text.empty() ? "" : ", ", first, last > first ? fmt::format("-{}", last) : "");
  }
  return text;
}

Version FileReview::without_chosen() {
  std::vector<tools::Change> others;
  for (const auto& [hunk, id, chosen] : hunks_) {
    if (!chosen) others.insert(others.end(), hunk.changes.begin(), hunk.changes.end());
  }
  return contents_.made(now_.mode, with_changes(base_lines_, now_lines_, others));
}

std::pair<Change, Change> FileReview::split(const Change& change, bool chosen_first) {
  const std::string before = contents_.of(change.before, name_), after = contents_.of(change.after, name_);
  const auto old_lines = lines_of(before), new_lines = lines_of(after);
  if (!change.before.is_file() || !change.after.is_file() || !change.after.known() || !old_lines || !new_lines) {
    throw Error(name_ + " was replaced as a whole, so its hunks cannot be taken singly. Name the file instead.");
  }
  const std::vector<tools::Change> later = tools::diff_lines(*new_lines, now_lines_);
  std::vector<tools::Change> first = tools::diff_lines(*old_lines, *new_lines);
  std::erase_if(first, [&](const tools::Change& each) {
    const auto [begin, end] = follow(each.new_begin, each.new_end, later);
    return is_chosen(begin, end) != chosen_first;
  });
  std::pair parts(change, change);
  parts.first.after = parts.second.before = contents_.made(chosen_first ? change.before.mode : change.after.mode,
                                                           with_changes(*old_lines, *new_lines, first));
  parts.second.id = 0;
  return parts;
}

}  // namespace tenon::undo
