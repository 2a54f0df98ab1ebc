#include "tools/search/indexed/file_list.hpp"

#include <algorithm>

#include "protocol/types/text.hpp"
#include "tools/search/hits.hpp"
#include "tools/search/ripgrep.hpp"
#include "tools/workspace/diff.hpp"
#include "tools/workspace/repository.hpp"

namespace tenon::tools {
namespace {

std::string_view last_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

struct FurtherRules {
  std::string folder;  // Absolute, and ends in a slash.
  IgnorePatterns patterns;
};

std::optional<bool> verdict_of(const std::vector<FurtherRules>& layers, std::string_view path, bool is_folder) {
  for (const auto& [folder, patterns] : layers) {
    if (!path.starts_with(folder)) continue;
    if (const auto verdict = patterns.verdict(path.substr(folder.size()), is_folder)) return verdict;
  }
  return std::nullopt;
}

// The index reads ignore files as git does. Of these, ripgrep makes something else.
bool ripgrep_reads_otherwise(std::string_view rules) {
  if (without_bom(rules).starts_with('#')) rules = without_bom(rules);
  if (!is_utf8(rules) || without_bom(rules) != rules) return true;
  return std::ranges::any_of(split_lines(rules), [](std::string_view line) {
    line = line.substr(0, line.find_last_not_of(" \r\n") + 1);
    return !line.starts_with('#') &&
           (line.find_first_of("{}") != npos || line.find("[:") != npos || line.ends_with('\t'));
  });
}

// By git's patterns alone.
FileList::Role role_of(const Index::Entry& entry) {
  using enum FileList::Role;
  if (entry.matched) return ignored;
  if (entry.ignored) return last_name(entry.path) == ".git" ? none : closed;
  return entry.kind == Index::Kind::file ? searched : entry.kind == Index::Kind::folder ? entered : none;
}

}  // namespace

bool FileList::update(Index& index, const std::string& root) {
  const std::uint64_t revision = index.revision();
  const auto is_current = [](const auto& source) { return source.second.vouches_for(Stamp::at(source.first)); };
  if (revision == revision_ && std::ranges::all_of(sources_, is_current)) return false;
  revision_ = revision;
  std::vector<std::string> rule_files;
  merge(index, rule_files);
  apply_rules(root, std::move(rule_files));
  return true;
}

void FileList::merge(Index& index, std::vector<std::string>& rule_files) {
  std::vector<Entry> entries;
  std::string paths;
  entries.reserve(entries_.size() + 64);
  paths.reserve(paths_.size() + 4096);
  auto old = entries_.begin();
  index.list("", [&](const Index::Entry& now) {
    while (old != entries_.end() && path(*old) != now.path && path_comes_before(path(*old), now.path)) ++old;
    const bool is_known = old != entries_.end() && path(*old) == now.path;
    const bool is_same = is_known && old->stamp.same_as(now.stamp) && old->reports == now.reports;
    Entry& entry = entries.emplace_back(is_same ? std::move(*old) : Entry{.stamp = now.stamp, .reports = now.reports});
    if (is_known) ++old;
    entry.start = static_cast<std::uint32_t>(paths.size());
    entry.size = static_cast<std::uint32_t>(now.path.size());
    entry.kind = now.kind;
    entry.role = role_of(now);
    paths += now.path;
    if (now.path.ends_with("ignore") && (last_name(now.path) == ".ignore" || last_name(now.path) == ".rgignore")) {
      rule_files.emplace_back(now.path);
    }
  });
  entries_ = std::move(entries);
  paths_ = std::move(paths);
}

void FileList::apply_rules(const std::string& root, std::vector<std::string> rule_files) {
  sources_.clear();
  exact_ = true;
  const auto exists = [&](const std::string& file) {
    return sources_.emplace_back(file, Stamp::at(file)).second.exists();
  };
  const auto rules_in = [&](const std::string& file) {
    std::string rules = exists(file) ? read_git_file(file) : "";
    exact_ = exact_ && !ripgrep_reads_otherwise(rules);
    return rules;
  };
  const auto check_repository = [&](const std::string& top) {
    rules_in(top + ".git/info/exclude");
    const std::string config = top + ".git/config";  // ripgrep does not read it.
    if (exists(config) && lowercase(read_git_file(config)).find("excludesfile") != npos) exact_ = false;
  };
  for (std::string& file : rule_files) file.insert(0, root);
  const bool reads_gitignore_above = !in_repository(root);
  for (std::size_t slash = 0; slash + 1 < root.size(); slash = root.find('/', slash + 1)) {
    const std::string above = root.substr(0, slash + 1);
    rule_files.insert(rule_files.end(), {above + ".ignore", above + ".rgignore"});
    if (reads_gitignore_above && exists(above + ".gitignore")) exact_ = false;
  }
  for (std::string folder = root; !reads_gitignore_above; rules_in(folder + ".gitignore")) {
    if (folder.size() == 1 || Repository::is_at(folder)) {
      check_repository(folder);
      break;
    }
    folder.resize(folder.rfind('/', folder.size() - 2) + 1);
  }
  std::ranges::sort(rule_files, std::greater(),
                    [](const std::string& file) { return std::pair(file.ends_with(".rgignore"), file.size()); });
  std::vector<FurtherRules> layers;
  for (const std::string& file : rule_files) {
    if (const std::string rules = rules_in(file); !rules.empty())
      layers.emplace_back(FurtherRules{file.substr(0, file.rfind('/') + 1)}).patterns.add(rules);
  }

  std::string skipped = "/", absolute;
  for (Entry& entry : entries_) {
    if (path(entry).starts_with(skipped)) {
      entry.role = Role::none;
      continue;
    }
    // To ripgrep, a broken repository is one too.
    if (const std::string_view git = path(entry); git.ends_with("/.git")) {
      const std::string top = root + std::string(git.substr(0, git.rfind('/') + 1));
      exact_ = exact_ && Repository::is_at(top);
      check_repository(top);
    }
    if (!entry.has_plain_rules && last_name(path(entry)) == ".gitignore") {
      // Unlike git, ripgrep follows a link.
      entry.has_plain_rules =
          entry.kind != Index::Kind::link && !ripgrep_reads_otherwise(read_git_file(root + std::string(path(entry))));
      exact_ = exact_ && entry.has_plain_rules;
      entry.has_plain_rules = entry.has_plain_rules && entry.stamp.settled();
    }
    const bool is_folder = entry.kind == Index::Kind::folder;
    if (!layers.empty() && last_name(path(entry)) != ".git") {
      const std::optional<bool> verdict = verdict_of(layers, absolute.assign(root).append(path(entry)), is_folder);
      if (verdict == true) entry.role = Role::ignored;
      if (verdict == false && entry.role == Role::ignored) {
        exact_ = exact_ && !is_folder;
        entry.role = entry.kind == Index::Kind::file ? Role::searched : Role::none;
      }
    }
    if (is_folder && entry.role != Role::entered) skipped.assign(path(entry)) += '/';
  }
}

std::span<FileList::Entry> FileList::from(std::string_view first) {
  return {
      std::ranges::lower_bound(entries_, first, path_comes_before, [this](const Entry& each) { return path(each); }),
      entries_.end()};
}

FileList::Entry* FileList::find(std::string_view wanted) {
  const std::span<Entry> rest = from(wanted);
  return !rest.empty() && path(rest.front()) == wanted ? &rest.front() : nullptr;
}

std::span<FileList::Entry> FileList::below(std::string_view prefix) {
  const std::span<Entry> rest = from(prefix);
  return {rest.begin(),
          std::ranges::partition_point(rest, [&](const Entry& each) { return path(each).starts_with(prefix); })};
}

}  // namespace tenon::tools
