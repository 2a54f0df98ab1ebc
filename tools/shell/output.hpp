// A command's output, cut down for the model and for the user. Memory stays bounded however much arrives.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tools/shell/process.hpp"

namespace tenon::tools {

// In brackets, on a line of its own.
void add_note(std::string& output, std::string_view note);

// The start and the end.
class Excerpt {
 public:
  explicit Excerpt(std::size_t limit);

  void add(std::string_view bytes);

  // Printable. Within the limit, but for the line that says how much was left out.
  std::string text() const;
  std::uint64_t total() const { return total_; }

 private:
  std::size_t limit_;
  std::size_t window_;  // More than the limit is kept, as escape codes and progress bars shrink.
  std::string start_, end_;
  std::uint64_t total_ = 0;
};

// The latest bytes, for readers who each keep their place.
class Backlog {
 public:
  void add(std::string_view bytes);
  void close() { closed_ = true; }

  // The place after what can be read. Until it is closed, half a character or escape code waits for its other half.
  std::uint64_t end() const;

  // From a place to the end, as an excerpt.
  std::string since(std::uint64_t place, std::size_t limit) const;

  static constexpr std::size_t kept = 256 << 10;

 private:
  std::string bytes_;
  std::uint64_t dropped_ = 0;
  bool closed_ = false;
};

// The latest, in a few small pieces a second.
class LiveOutput {
 public:
  void add(std::string_view bytes);

  // When the next piece should be taken. The first is due at once.
  Clock::time_point due() const { return fresh_ ? next_ : Clock::time_point::max(); }

  // Printable, and maybe empty. Half a character or escape code waits for its other half.
  std::string take(Clock::time_point now);

 private:
  std::string pending_;
  bool fresh_ = false;
  bool skipped_ = false;
  std::size_t shown_ = 0;
  Clock::time_point next_;
};

}  // namespace tenon::tools
