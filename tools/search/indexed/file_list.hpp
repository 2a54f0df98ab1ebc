#pragma once

#include <span>

#include "tools/search/indexed/gram_filter.hpp"
#include "tools/workspace/index.hpp"

namespace tenon::tools {

// The index's entries as ripgrep would see them, in its order, each with what is known of its content.
// Unlike git, ripgrep also heeds .ignore and .rgignore, and leaves out an ignored file even if it is tracked.
class FileList {
 public:
  enum class Role : char { none, searched, entered, closed, ignored };
  enum class Content : char {
    unknown,
    filtered,
    legacy,      // Filtered, but no UTF-8, so that the filter knows only its ASCII.
    unfiltered,  // No filter could speak for it.
  };

  struct Entry {
    GramFilter filter;
    Stamp stamp;
    std::uint32_t start = 0, size = 0;  // Of its path.
    std::uint8_t reports = 0;
    Index::Kind kind = Index::Kind::file;
    Role role = Role::none;
    Content content = Content::unknown;
    bool has_plain_rules = false;  // A .gitignore that is known to mean the same to git and ripgrep.
    std::optional<bool> may_read;  // As a host last said.
  };

  // Takes in what has changed, and forgets the content of those files. False if nothing has. `root` ends in a slash.
  bool update(Index& index, const std::string& root);

  // False where ripgrep's rules reach what the index does not list, come from where it does not look, or are not git's.
  bool is_exact() const { return exact_; }

  std::string_view path(const Entry& entry) const { return {paths_.data() + entry.start, entry.size}; }
  std::span<Entry> from(std::string_view first);
  Entry* find(std::string_view wanted);
  // `prefix` is empty, or a folder and a slash.
  std::span<Entry> below(std::string_view prefix);

 private:
  void merge(Index& index, std::vector<std::string>& rule_files);
  void apply_rules(const std::string& root, std::vector<std::string> rule_files);

  std::vector<Entry> entries_;
  std::string paths_;
  std::uint64_t revision_ = 0;
  std::vector<std::pair<std::string, Stamp>> sources_;  // Of further rules, or of none if they are not there.
  bool exact_ = false;
};

}  // namespace tenon::tools
