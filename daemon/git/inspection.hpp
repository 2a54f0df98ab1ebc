#pragma once

#include <functional>
#include <set>

#include "tools/git/git.hpp"

namespace tenon::git {

// Looks for keys and secret files in what is about to be committed or pushed. Only what is new counts: a key that the
// file's earlier version had is reported there, or is out already. All here blocks, and throws Error and Cancelled.
class Inspection {
 public:
  using Words = tools::Git::Words;

  // Paths are from the top of the work tree. `is_withheld` is true of one that the user's rules keep from being read.
  Inspection(const tools::Git& git, fs::path top, std::vector<std::string> own_keys,
             std::function<bool(const std::string&)> is_withheld);

  void add_commits(const Words& revisions);  // As for rev-list. With their messages.
  void add_staged();
  void add_files(const Words& pathspecs);  // As they are on disk.
  void add_text(std::string_view text, const std::string& what);

  // A line for each, which never holds the key.
  const std::vector<std::string>& findings() const { return findings_; }

 private:
  struct Version {
    std::string path;    // Empty for a commit's message.
    std::string commit;  // Empty if it is in none yet.
    std::string object;
    std::string earlier;  // The object that it replaces, if git has one of that name.
  };

  void add_changes(std::string_view raw_diff, std::vector<Version> versions);
  void look_at(const Version& version, std::string_view bytes);

  const tools::Git& git_;
  fs::path top_;
  std::vector<std::string> own_keys_;
  std::function<bool(const std::string&)> is_withheld_;
  std::set<std::string> reported_;
  std::vector<std::string> findings_;
};

}  // namespace tenon::git
