// Which of a project's files the map and the search read, and the reading of them.
#pragma once

#include <chrono>
#include <span>

#include "daemon/map/map.hpp"
#include "tools/map/tags.hpp"
#include "tools/workspace/stamp.hpp"

namespace tenon::map {

inline constexpr std::size_t max_files = 20'000;

struct File {
  std::string path;
  tools::Stamp stamp;
};

enum class Sort : char { code, code_and_prose };

struct Survey {
  std::vector<File> files;  // Not those that git ignores, nor links.
  // Those that may be read, by their places: the view's folder first, then the shallowest. At most max_files.
  std::vector<std::size_t> wanted;
  bool is_whole = true;  // Whether all of the view's folder is wanted.
};

Survey survey(const View& view, Sort sort);

// Whether the view may show this file's content, wherever it lies in the project.
bool is_open(const View& view, const std::string& path);

// Tests, examples and other people's code: seldom what is looked for.
bool is_aside(std::string_view path);

struct Reading {
  File file;
  std::string text;  // Empty for a file that is large, binary, minified or unreadable.
  tools::Tags tags;
};

// Reads and parses on several threads, and hands over a few hundred at a time on this one. After 15 s it stops, and
// returns how many are left. Throws Cancelled.
std::size_t read_files(const View& view, std::span<const File> files,
                       const std::function<void(std::vector<Reading>&)>& take);

// For the end of an answer. Empty if nothing was left out.
std::string note_on_gaps(bool is_whole, std::size_t unread);

// For a lock that another session may hold while it reads. Throws Cancelled.
std::unique_lock<std::mutex> lock_unless_stopped(std::mutex& mutex, const std::stop_token& stop);

}  // namespace tenon::map
