// Finding, keeping and removing sessions. Times are in seconds since 1970, and paths are absolute.
#pragma once

#include "protocol/types/codec.hpp"

namespace tenon::method {

BOOST_DEFINE_ENUM_CLASS(HitKind, title, user, assistant, result, compaction)

struct Hit {
  std::string sessionId;
  std::string title;
  std::string cwd;
  std::int64_t seq = 0;  // 0 for a title.
  HitKind kind = HitKind::title;
  std::int64_t time = 0;
  std::vector<std::string> snippet;  // One line in pieces, of which the second, fourth and so on are what was found.
};
BOOST_DESCRIBE_STRUCT(Hit, (), (sessionId, title, cwd, seq, kind, time, snippet))

// Finds the titles and entries that hold all of some words.
struct Search {
  static constexpr std::string_view name = "_tenon/search";
  std::string query;
  std::optional<std::string> cwd;  // Only in this folder's project.
  std::optional<std::string> sessionId;
  int limit = 20;
  struct Result {
    std::vector<Hit> hits;  // Newest first.
  };
};
BOOST_DESCRIBE_STRUCT(Search, (), (query, cwd, sessionId, limit))
BOOST_DESCRIBE_STRUCT(Search::Result, (), (hits))

struct SetTitle {
  static constexpr std::string_view name = "session/set_title";
  std::string sessionId;
  std::string title;
};
BOOST_DESCRIBE_STRUCT(SetTitle, (), (sessionId, title))

// A reply was marked, or is no longer.
struct Starred {
  static constexpr std::string_view name = "_tenon/starred";
  std::string messageId;
  bool starred = true;
};
BOOST_DESCRIBE_STRUCT(Starred, (), (messageId, starred))

// Marks a reply, or takes the mark off.
struct SetStar {
  static constexpr std::string_view name = "_tenon/stars/set";
  std::string sessionId;
  std::optional<std::string> messageId;  // Or else the last reply.
  bool starred = true;
  using Result = Starred;
};
BOOST_DESCRIBE_STRUCT(SetStar, (), (sessionId, messageId, starred))

struct Star {
  std::string sessionId;
  std::string title;
  std::string messageId;
  std::int64_t seq = 0;
  std::int64_t time = 0;  // Of the reply.
  std::string text;
};
BOOST_DESCRIBE_STRUCT(Star, (), (sessionId, title, messageId, seq, time, text))

// Lists the marked replies, of one session or all.
struct ListStars {
  static constexpr std::string_view name = "_tenon/stars/list";
  std::optional<std::string> sessionId;
  struct Result {
    std::vector<Star> stars;  // Newest first.
  };
};
BOOST_DESCRIBE_STRUCT(ListStars, (), (sessionId))
BOOST_DESCRIBE_STRUCT(ListStars::Result, (), (stars))

BOOST_DEFINE_ENUM_CLASS(ExportFormat, markdown, html, json)

// Writes a session as Markdown, HTML or JSON.
struct Export {
  static constexpr std::string_view name = "_tenon/export";
  std::string sessionId;
  ExportFormat format = ExportFormat::markdown;
  std::optional<std::string> path;  // A new file to write, in place of answering with the text.
  struct Result {
    std::optional<std::string> text;
    std::vector<std::string> losses;  // One for each entry that could not be read, and has a stand-in.
  };
};
BOOST_DESCRIBE_STRUCT(Export, (), (sessionId, format, path))
BOOST_DESCRIBE_STRUCT(Export::Result, (), (text, losses))

// Makes a new session from a JSON export.
struct Import {
  static constexpr std::string_view name = "_tenon/import";
  static constexpr std::size_t largest = std::size_t{512} << 20;
  std::string path;
  std::string cwd;  // The new session's folder.
  struct Result {
    std::string sessionId;
  };
};
BOOST_DESCRIBE_STRUCT(Import, (), (path, cwd))
BOOST_DESCRIBE_STRUCT(Import::Result, (), (sessionId))

struct Expired {
  std::string sessionId;
  std::string title;
};
BOOST_DESCRIBE_STRUCT(Expired, (), (sessionId, title))

// Removes what is no longer needed, and frees its space.
struct Collect {
  static constexpr std::string_view name = "_tenon/gc";
  bool dryRun = false;
  struct Result {
    std::vector<Expired> expired;
    std::int64_t unusedSessions = 0;
    std::int64_t unusedBlobs = 0;
    std::int64_t storeBytes = 0;  // Given back. In a dry run, an estimate.
    std::int64_t undoBytes = 0;
  };
};
BOOST_DESCRIBE_STRUCT(Collect, (), (dryRun))
BOOST_DESCRIBE_STRUCT(Collect::Result, (), (expired, unusedSessions, unusedBlobs, storeBytes, undoBytes))

// Copies the store as it is at one moment.
struct Backup {
  static constexpr std::string_view name = "_tenon/backup";
  std::string path;  // A new file.
  struct Result {
    std::int64_t bytes = 0;
  };
};
BOOST_DESCRIBE_STRUCT(Backup, (), (path))
BOOST_DESCRIBE_STRUCT(Backup::Result, (), (bytes))

// What is kept for a folder.
struct Belongings {
  std::string folder;
  std::int64_t sessions = 0;
  std::int64_t notes = 0;
};
BOOST_DESCRIBE_STRUCT(Belongings, (), (folder, sessions, notes))

// Lists the folders that have sessions or notes, and are gone.
struct ListLostFolders {
  static constexpr std::string_view name = "_tenon/folders/lost";
  struct Result {
    std::vector<Belongings> folders;
  };
};
BOOST_DESCRIBE_STRUCT(ListLostFolders, (), ())
BOOST_DESCRIBE_STRUCT(ListLostFolders::Result, (), (folders))

// Gives the sessions and notes of a folder, and of those below it, their new place.
struct MoveFolder {
  static constexpr std::string_view name = "_tenon/folders/move";
  std::string from;
  std::string to;
  bool force = false;  // Although `from` still exists.
  using Result = Belongings;
};
BOOST_DESCRIBE_STRUCT(MoveFolder, (), (from, to, force))

}  // namespace tenon::method
