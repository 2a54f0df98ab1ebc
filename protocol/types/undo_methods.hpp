// Reviewing, keeping, undoing and redoing what sessions did to files. Paths are absolute.
#pragma once

#include "protocol/types/codec.hpp"
#include "protocol/types/conversation.hpp"

namespace tenon::method {

// An empty path stands for the whole turn.
struct FileRemark {
  std::string path;
  std::string reason;
};
BOOST_DESCRIBE_STRUCT(FileRemark, (), (path, reason))

struct ChangedSession {
  std::string sessionId;
  std::string title;
};
BOOST_DESCRIBE_STRUCT(ChangedSession, (), (sessionId, title))

// Says which session a user in this folder means. If there are several, newest first, the user must choose.
struct FindChanges {
  static constexpr std::string_view name = "_tenon/changes/find";
  std::string cwd;
  bool undone = false;  // Look for something to redo.
  struct Result {
    std::vector<ChangedSession> sessions;
  };
};
BOOST_DESCRIBE_STRUCT(FindChanges, (), (cwd, undone))
BOOST_DESCRIBE_STRUCT(FindChanges::Result, (), (sessions))

struct ChangedTurn {
  Seq turn = 0;
  std::string prompt;
  int pending = 0, kept = 0, undone = 0;  // Numbers of files.
};
BOOST_DESCRIBE_STRUCT(ChangedTurn, (), (turn, prompt, pending, kept, undone))

// Lists the turns that changed files.
struct ListChanges {
  static constexpr std::string_view name = "_tenon/changes/list";
  std::string sessionId;
  struct Result {
    std::string cwd;
    std::vector<ChangedTurn> turns;   // Newest first.
    std::vector<FileRemark> skipped;  // The project's files of which no copy is kept, ignored ones aside.
  };
};
BOOST_DESCRIBE_STRUCT(ListChanges, (), (sessionId))
BOOST_DESCRIBE_STRUCT(ListChanges::Result, (), (cwd, turns, skipped))

// Some of a session's changes.
struct ChangeSelection {
  std::string sessionId;
  std::optional<Seq> turn;
  std::vector<std::string> paths;  // Files, or folders with all in them.
  std::vector<std::string> ids;    // Of files or hunks, from a review. A stale one is refused.
};
BOOST_DESCRIBE_STRUCT(ChangeSelection, (), (sessionId, turn, paths, ids))

struct ChangedHunk {
  std::string id;
  std::int64_t line = 0;  // Where its text starts in the file as it is now, from 1.
  std::string text;       // In the unified format, from its "@@".
};
BOOST_DESCRIBE_STRUCT(ChangedHunk, (), (id, line, text))

struct ChangedFile {
  std::string id;
  std::string path;
  std::optional<std::string> oldMode, newMode;  // In octal, as in "100644". Absent where there is no file.
  std::vector<Seq> turns;
  std::vector<ChangedHunk> hunks;
  std::optional<std::string> hidden;     // Why it has no hunks.
  std::optional<std::string> uncertain;  // Why the change may not be the session's.
  std::optional<std::string> conflict;   // What later edits are in the way of undoing all of it.
};
BOOST_DESCRIBE_STRUCT(ChangedFile, (), (id, path, oldMode, newMode, turns, hunks, hidden, uncertain, conflict))

// Gives the pending changes by file and hunk.
struct ReviewChanges : ChangeSelection {
  static constexpr std::string_view name = "_tenon/changes/review";
  bool undone = false;  // What can be redone, in place of what is pending.
  struct Result {
    std::string cwd;
    std::vector<ChangedFile> files;
    std::vector<FileRemark> uncovered;
  };
};
BOOST_DESCRIBE_STRUCT(ReviewChanges, (ChangeSelection), (undone))
BOOST_DESCRIBE_STRUCT(ReviewChanges::Result, (), (cwd, files, uncovered))

// Accepts pending changes; with nothing selected, all.
struct KeepChanges : ChangeSelection {
  static constexpr std::string_view name = "_tenon/changes/keep";
  struct Result {
    int files = 0;
  };
};
BOOST_DESCRIBE_STRUCT(KeepChanges, (ChangeSelection), ())
BOOST_DESCRIBE_STRUCT(KeepChanges::Result, (), (files))

BOOST_DEFINE_FIXED_ENUM_CLASS(IfUncertain, char, stop, include, leave)
BOOST_DEFINE_FIXED_ENUM_CLASS(IfConflict, char, stop, keep, overwrite)
BOOST_DEFINE_FIXED_ENUM_CLASS(FileAction, char, change, create, remove)

struct RevertedFile {
  std::string path;  // A folder's ends in a slash.
  FileAction action = FileAction::change;
};
BOOST_DESCRIBE_STRUCT(RevertedFile, (), (path, action))

// With nothing selected: the last turn that changed files, or for a redo the last undo.
struct Revert : ChangeSelection {
  bool all = false;
  bool andLater = false;  // For an undo with `turn`: also every turn after that one.
  bool dryRun = false;
  std::optional<IfUncertain> uncertain;
  std::optional<IfConflict> conflicts;
  struct Result {
    bool found = false;    // There are such changes.
    bool stopped = false;  // By conflicts or uncertain changes, so that nothing is changed.
    bool applied = false;
    std::string cwd;
    std::optional<Seq> turn;  // If they are all of one.
    std::optional<std::string> prompt;
    std::vector<RevertedFile> files;
    std::vector<FileRemark> conflicts, uncertain, uncovered;
  };
};
BOOST_DESCRIBE_STRUCT(Revert, (ChangeSelection), (all, andLater, dryRun, uncertain, conflicts))
BOOST_DESCRIBE_STRUCT(Revert::Result, (),
                      (found, stopped, applied, cwd, turn, prompt, files, conflicts, uncertain, uncovered))

// Takes changes back; with nothing selected, those of the last turn that changed files.
struct UndoChanges : Revert {
  static constexpr std::string_view name = "_tenon/changes/undo";
};
BOOST_DESCRIBE_STRUCT(UndoChanges, (Revert), ())

// Brings undone changes back; with nothing selected, those of the last undo.
struct RedoChanges : Revert {
  static constexpr std::string_view name = "_tenon/changes/redo";
};
BOOST_DESCRIBE_STRUCT(RedoChanges, (Revert), ())

// Changes were recorded, kept, undone or redone, so a review would now give another answer.
struct ChangesUpdated {
  static constexpr std::string_view name = "_tenon/changes/updated";
};
BOOST_DESCRIBE_STRUCT(ChangesUpdated, (), ())

// Files that the model has read were changed by somebody else.
struct FilesChanged {
  static constexpr std::string_view name = "_tenon/files/changed";
  std::vector<std::string> paths;
};
BOOST_DESCRIBE_STRUCT(FilesChanged, (), (paths))

// As lines for people, not yet made printable.
std::string name_in(std::string_view cwd, std::string_view path);
std::string remarks_text(std::string_view heading, const std::vector<FileRemark>& remarks, std::string_view cwd);
std::string obstacles_text(const Revert::Result& result);
std::string outcome_text(const Revert::Result& result, bool redo);
std::string kept_text(const KeepChanges::Result& result);
std::string patch_text(const ReviewChanges::Result& review);

}  // namespace tenon::method
