#pragma once

#include <deque>
#include <map>

#include "tools/tool.hpp"
#include "tools/workspace/commit.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::tools {

// Of the diff that tells the model how an inexact match was read.
inline constexpr std::size_t max_quoted_diff = 2000;

// What one call would do to text files. A tool fills it in the same way to preview and to run.
class Plan {
 public:
  struct File {
    fs::path path;
    std::string name;                  // For messages.
    std::optional<std::string> bytes;  // Absent if it does not exist.
    TextFile original;
    bool outdated;                     // It changed since the model read it.
    bool unsaved;                      // Its bytes are an editor's text, and the change goes there.
    std::string text;                  // What it shall hold.
    bool exists = bytes.has_value();   // Whether it shall.
    const File* moved_from = nullptr;  // The file whose encoding and mode it takes.

    // These throw Error if it is outdated.
    void check_current() const;
    void replace_all(std::string_view content);  // Keeps its line endings.
  };

  // Whether the model must have read a file. One that it has not counts as outdated.
  enum class Reading : char { needed, needless };

  // Until it ends, no other session changes these files.
  Plan(const Workspace& workspace, const std::vector<std::string>& paths, Reading reading = Reading::needed);

  // The file of the nth path. Several paths may lead to one file. Throws Error if it may not be changed.
  File& file(std::size_t n);

  // For text that a model wrote, once the plan is filled: refuses placeholders, and runs the project's formatter.
  // Returns what to add to the report.
  std::string review(const Context& context);

  // For replacements within lines, once the plan is filled. The model cannot see that one matches in a hidden key, and
  // what was left of the key would be neither valid nor hidden. Throws Error.
  void check_keys(const Context& context) const;

  std::vector<FileDiff> diffs() const;

  // Changes all the files or none, and returns a result with this text.
  ToolResult carry_out(std::string report) const;

 private:
  std::vector<FileChange> changes() const;
  void make(std::vector<FileChange> all) const;

  const Workspace& workspace_;
  std::vector<fs::path> paths_;
  Reading reading_;
  FileLocks locks_;
  std::deque<File> files_;
  std::map<std::string, File*> by_identity_;
};

// Names each path once. Throws BadInput unless all can name files.
Intent intent_to_edit(const std::vector<std::string>& paths);

// Throws BadInput unless `path` can name a file.
void check_file_path(std::string_view path);

}  // namespace tenon::tools
