#include "daemon/git/inspection.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "daemon/git/keys.hpp"
#include "daemon/policy/secret_files.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/excerpt.hpp"

namespace tenon::git {
namespace {

constexpr std::size_t max_object = std::size_t{100} << 20;  // GitHub takes none larger.
constexpr std::size_t batch_size = std::size_t{32} << 20;
constexpr std::size_t max_findings = 20;

std::string_view take_until(std::string_view& text, char end) {
  const std::string_view piece = text.substr(0, text.find(end));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

// From a line such as "ID blob 12".
std::size_t size_in(std::string_view line) {
  std::size_t size = 0;
  if (std::from_chars(line.begin() + (line.rfind(' ') + 1), line.end(), size).ec != std::errc())
    throw Error("git lacks an object, so it cannot be checked for keys: " + summary(line, 80));
  return size;
}

}  // namespace

Inspection::Inspection(const tools::Git& git, fs::path top, std::vector<std::string> own_keys,
                       std::function<bool(const std::string&)> is_withheld)
    : git_(git), top_(std::move(top)), own_keys_(std::move(own_keys)), is_withheld_(std::move(is_withheld)) {}

void Inspection::add_commits(const Words& revisions) {
  Words words{"rev-list", "--reverse", "--topo-order"};
  words.insert(words.end(), revisions.begin(), revisions.end());
  words.emplace_back("--");
  const std::string commits = git_.run(words);
  std::vector<Version> messages;
  for (std::string_view rest = commits; !rest.empty();) {
    const std::string id(take_until(rest, '\n'));
    messages.push_back({"", id, id});
  }
  // With -c, a merge has the files that are like none of its parents'.
  add_changes(git_.run({"diff-tree", "--stdin", "-r", "-c", "--root", "--raw", "--no-renames", "-z"}, commits),
              std::move(messages));
}

void Inspection::add_staged() {
  add_changes(git_.run({"diff", "--cached", "--raw", "--no-renames", "--no-relative", "--no-abbrev", "-z"}), {});
}

void Inspection::add_files(const Words& pathspecs) {
  Words words{"ls-files", "-z", "--full-name", "--cached", "--others", "--exclude-standard", "--"};
  words.insert(words.end(), pathspecs.begin(), pathspecs.end());
  const std::string names = git_.run(words);
  for (std::string_view rest = names; !rest.empty();) {
    const std::string path(take_until(rest, '\0'));
    std::error_code missing;
    if (!fs::is_regular_file(fs::symlink_status(top_ / path, missing))) continue;
    const bool is_huge = fs::file_size(top_ / path) > max_object;  // Its name is all that can be checked.
    look_at({path, "", "", "HEAD:" + path}, is_huge ? "?" : read_file(top_ / path, max_object).value_or(""));
  }
}

void Inspection::add_text(std::string_view text, const std::string& what) {
  for (const FoundKey& key : keys_in(text, own_keys_)) {
    if (findings_.size() < max_findings) findings_.push_back(fmt::format("{} holds {}", what, key.kind));
  }
}

// An entry is ":MODE MODE OLD NEW STATUS" and a path, with a colon, a mode and an id more for each further parent.
void Inspection::add_changes(std::string_view raw_diff, std::vector<Version> versions) {
  for (std::string commit; !raw_diff.empty();) {
    std::string_view entry = take_until(raw_diff, '\0');
    if (!entry.starts_with(':')) {
      commit = entry;
      continue;
    }
    const std::size_t parents = entry.find_first_not_of(':');
    std::vector<std::string> fields;
    while (!entry.empty()) fields.emplace_back(take_until(entry, ' '));
    const std::string path(take_until(raw_diff, '\0'));
    if (const std::string& mode = fields.at(parents); mode != "000000" && mode != "160000")
      versions.push_back({path, commit, fields.at(2 * parents + 1), fields.at(parents + 1)});
  }

  std::string ids;
  for (const Version& version : versions) ids += version.object + '\n';
  const std::string listing = git_.run({"cat-file", "--batch-check", "--buffer"}, ids);
  std::string_view sizes = listing;
  for (auto first = versions.begin(), last = first; last != versions.end() && findings_.size() < max_findings;) {
    ids.clear();
    for (std::size_t total = 0; last != versions.end() && total < batch_size; ++last) {
      const std::size_t size = size_in(take_until(sizes, '\n'));
      if (size > max_object)
        throw Error(summary(last->path, 200) + " is over the limit of 100 MiB, so it cannot be checked for keys.");
      total += size;
      ids += last->object + '\n';
    }
    const std::string objects = git_.run({"cat-file", "--batch", "--buffer"}, ids);
    for (std::string_view rest = objects; first != last; ++first) {
      const std::size_t size = size_in(take_until(rest, '\n'));
      look_at(*first, rest.substr(0, size));
      rest = rest.substr(size + 1);
    }
  }
}

void Inspection::look_at(const Version& version, std::string_view bytes) {
  if (trim(bytes).empty() || findings_.size() >= max_findings || reported_.contains(version.path)) return;
  std::string narrowed;
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    std::ranges::remove_copy(bytes, std::back_inserter(narrowed), '\0');
  }
  const std::string_view text = narrowed.empty() ? bytes : narrowed;
  const bool is_file = !version.path.empty(), is_secret = is_file && policy::is_secret(version.path);
  const bool is_withheld = is_file && !is_secret && is_withheld_(version.path);
  const std::vector<FoundKey> keys = keys_in(text, own_keys_);
  if (!is_secret && !is_withheld && keys.empty()) return;

  const std::string earlier = is_file ? git_.attempt({"cat-file", "blob", version.earlier}).output : "";
  if (earlier == bytes) return;
  std::set<std::string_view> known;  // A search for each of very many keys would take hours.
  for (const FoundKey& key : keys_in(earlier, own_keys_)) known.insert(key.text);
  const auto fresh = std::ranges::find_if(
      keys, [&](const FoundKey& key) { return !known.contains(key.text) && earlier.find(key.text) == npos; });
  const std::string name = is_file ? summary(version.path, 200) : "the message";
  const std::string in = version.commit.empty() ? "" : " in commit " + version.commit.substr(0, 10);
  if (is_secret || is_withheld) {
    findings_.push_back(name + in +
                        (is_secret ? " is a secret file" : " is kept from being read by a permission rule"));
  } else if (fresh != keys.end()) {
    const std::size_t line = tools::line_at(text, fresh->text.data() - text.data());
    findings_.push_back(fmt::format("{}{}{} holds {}", name, is_file ? fmt::format(":{}", line) : "", in, fresh->kind));
  } else {
    return;
  }
  if (is_secret || is_withheld) reported_.insert(version.path);
}

}  // namespace tenon::git
