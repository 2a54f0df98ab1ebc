// Searching without ripgrep: the index names the files that may match, and only those are read.
#pragma once

#include "tools/search/found.hpp"

namespace tenon::tools {

class Catalogue;
class Index;

// Each question has no answer where the index cannot give the one that ripgrep would, or not sooner.
class IndexedSearch {
 public:
  explicit IndexedSearch(const SearchScope& scope);  // No I/O.

  std::optional<Found> find() const;  // Throws Cancelled.
  std::optional<LeftOut> left_out() const;

  // Those in the folder and below. This one waits for the project to be walked.
  std::optional<std::vector<fs::path>> files_named(std::string_view name) const;

  // Starts, in the background, what the next search of this kind will need.
  void prepare_next() const;

 private:
  // Shows `visit` the entries in the folder that no "!" glob excludes, each with its path from there.
  // False unless they are known, and a file among them is searched.
  template <class Visit>
  bool each_entry(const std::optional<std::string>& reading_rules, const Visit& visit) const;

  std::optional<Found> find_names() const;
  std::optional<Found> find_content(const Pattern& pattern) const;

  const SearchScope& scope_;
  std::string root_, prefix_;     // Together they are the folder. Each is empty or ends in a slash.
  std::shared_ptr<Index> index_;  // Null if it has no say in this search.
  std::shared_ptr<Catalogue> catalogue_;
};

// The hits in a file whose lines end in CR alone. Nothing for any other, or if only ripgrep knows the pattern.
std::optional<std::vector<Hit>> hits_if_lines_end_in_cr(const SearchScope& scope, const std::string& path);

}  // namespace tenon::tools
