#pragma once

#include "daemon/undo/contents.hpp"
#include "protocol/types/undo_methods.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::undo {

// One file as it is now, against what it would be without some of its changes.
class FileReview {
 public:
  // The topmost change comes first.
  FileReview(Contents& contents, const fs::path& root, std::vector<Change> changes);
  FileReview(const FileReview&) = delete;
  FileReview& operator=(const FileReview&) = delete;

  // What the ids of a file and of its hunks start with.
  static std::string id_prefix(const std::string& name);

  bool differs() const { return base_ != now_ || !conflict_.empty(); }
  const std::string& id() const { return id_; }
  const std::string& name() const { return name_; }
  const Version& base() const { return base_; }
  const Version& now() const { return now_; }
  const std::string& base_bytes() const { return base_bytes_; }  // Both are empty if the contents are the same.
  const std::string& now_bytes() const { return now_bytes_; }
  method::ChangedFile shown(bool reversed, bool with_hunks) const;

  // Marks a hunk. False if there is none of that id.
  bool choose(const std::string& id);
  bool all_chosen() const;
  std::string chosen_lines() const;  // Such as "4-6, 20", in the file as it is now.
  Version without_chosen();

  // Splits a change into one that comes first and one that follows. The chosen hunks are in the first or else in the
  // second. Throws Error for a change that has no lines.
  std::pair<Change, Change> split(const Change& change, bool chosen_first);

 private:
  struct Hunk {
    tools::DiffHunk hunk;
    std::string id;
    bool chosen = false;
  };

  void find_hunks();
  bool is_chosen(std::size_t begin, std::size_t end) const;

  Contents& contents_;
  const fs::path path_;
  const std::vector<Change> changes_;
  const std::string& name_;
  Version base_, now_;
  std::string conflict_, id_;
  std::string base_bytes_, now_bytes_;
  std::vector<std::string_view> base_lines_, now_lines_;
  std::vector<Hunk> hunks_;
  bool binary_ = false;
};

}  // namespace tenon::undo
