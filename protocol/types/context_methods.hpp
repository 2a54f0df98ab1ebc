// What clients add to a conversation: mentioned and pinned files, and the state of editors.
#pragma once

#include "protocol/types/codec.hpp"

namespace tenon::method {

struct FileMatch {
  std::string path;     // Relative. A folder's ends in a slash.
  std::string mention;  // As it is written in a message.
};
BOOST_DESCRIBE_STRUCT(FileMatch, (), (path, mention))

// Offers the project's files for a mention.
struct CompleteFiles {
  static constexpr std::string_view name = "_tenon/files/complete";
  std::string cwd;
  std::string query;  // What follows the @.
  int limit = 20;
  struct Result {
    std::vector<FileMatch> matches;  // The best first.
  };
};
BOOST_DESCRIBE_STRUCT(CompleteFiles, (), (cwd, query, limit))
BOOST_DESCRIBE_STRUCT(CompleteFiles::Result, (), (matches))

// The session's pinned files, after a change.
struct Pins {
  static constexpr std::string_view name = "_tenon/pins/changed";
  std::vector<std::string> paths;
};
BOOST_DESCRIBE_STRUCT(Pins, (), (paths))

// Lists the pinned files.
struct ListPins {
  static constexpr std::string_view name = "_tenon/pins/list";
  std::string sessionId;
  using Result = Pins;
};
BOOST_DESCRIBE_STRUCT(ListPins, (), (sessionId))

// Keeps a file, or a folder's listing, before the model.
struct Pin {
  static constexpr std::string_view name = "_tenon/pins/add";
  std::string sessionId;
  std::string path;
  using Result = Pins;
};
BOOST_DESCRIBE_STRUCT(Pin, (), (sessionId, path))

// Takes a file's pin off.
struct Unpin {
  static constexpr std::string_view name = "_tenon/pins/remove";
  std::string sessionId;
  std::optional<std::string> path;  // Without one, all.
  using Result = Pins;
};
BOOST_DESCRIBE_STRUCT(Unpin, (), (sessionId, path))

// From editors, as requests or notifications. Paths are absolute, and lines count from 1.

struct Selection {
  std::string path;
  int startLine = 0;
  int endLine = 0;
  std::string text;
};
BOOST_DESCRIBE_STRUCT(Selection, (), (path, startLine, endLine, text))

// From an editor, whenever any of this changes. It replaces the last one.
struct EditorView {
  static constexpr std::string_view name = "_tenon/editor/view";
  std::vector<std::string> openFiles;
  std::optional<std::string> activeFile;
  std::optional<Selection> selection;
};
BOOST_DESCRIBE_STRUCT(EditorView, (), (openFiles, activeFile, selection))

BOOST_DEFINE_ENUM_CLASS(Severity, error, warning, info, hint)

struct Diagnostic {
  int line = 0;
  Severity severity = Severity::error;
  std::string message;
};
BOOST_DESCRIBE_STRUCT(Diagnostic, (), (line, severity, message))

// From an editor: replaces a file's diagnostics. Only errors and warnings are kept.
struct EditorDiagnostics {
  static constexpr std::string_view name = "_tenon/editor/diagnostics";
  std::string path;
  std::vector<Diagnostic> diagnostics;
};
BOOST_DESCRIBE_STRUCT(EditorDiagnostics, (), (path, diagnostics))

// From an editor: at once when a buffer becomes unsaved, then as it changes, and when it is reverted or closed.
struct EditorBuffer {
  static constexpr std::string_view name = "_tenon/editor/buffer";
  std::string path;
  bool unsaved = true;
  std::optional<std::string> text;  // Without it, an unsaved file cannot be edited.
};
BOOST_DESCRIBE_STRUCT(EditorBuffer, (), (path, unsaved, text))

// From an editor: the user has saved a file. Undo then knows that this change is not a command's.
struct EditorSaved {
  static constexpr std::string_view name = "_tenon/editor/saved";
  std::string path;
};
BOOST_DESCRIBE_STRUCT(EditorSaved, (), (path))

// To editors.

// The daemon's request to an editor: if the buffer has the old text, give it the new and leave it unsaved. Otherwise
// send the buffer, and answer that it was not applied.
struct ReplaceBuffer {
  static constexpr std::string_view name = "_tenon/editor/replace";
  std::string path;
  std::string oldText;
  std::string newText;
  struct Result {
    bool applied = false;
  };
};
BOOST_DESCRIBE_STRUCT(ReplaceBuffer, (), (path, oldText, newText))
BOOST_DESCRIBE_STRUCT(ReplaceBuffer::Result, (), (applied))

// To an editor: these open files have changed on disk. It should reload those that have no unsaved changes.
struct ReloadFiles {
  static constexpr std::string_view name = "_tenon/editor/changed";
  std::vector<std::string> paths;
};
BOOST_DESCRIBE_STRUCT(ReloadFiles, (), (paths))

}  // namespace tenon::method
