#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::tools {

// A file, or a line in one.
struct Hit {
  std::string path;         // Any bytes.
  std::uint64_t line = 0;   // From 1. 0 for a file.
  bool is_context = false;  // It lies near a match.
  std::string text;         // Printable. Of a long line, the part around the first match.
  bool holds_cr = false;    // Within that part, so it may be several lines.

  static constexpr std::size_t least_size = 4;
  std::size_t size() const { return path.size() + text.size() + least_size; }  // About what it takes to show.

  bool operator==(const Hit&) const = default;
};

// Folder by folder, as ripgrep's --sort=path.
bool path_comes_before(std::string_view a, std::string_view b);

// What a hit shows of a line whose first match starts `match` bytes into it.
std::string shown_part(std::string_view line, std::size_t match);

// Reads what ripgrep prints with --null, cut anywhere. Lines of any length take little memory.
class HitReader {
 public:
  // `lines` is for output with --line-number and --column. Otherwise it is a list of files.
  explicit HitReader(bool lines) : lines_(lines) {}

  std::vector<Hit> read(std::string_view bytes);

 private:
  enum class Field { path, line, column, text };

  void read_path(std::string_view& bytes, std::vector<Hit>& hits);
  void read_digit(char byte);
  void read_text(std::string_view& bytes, std::vector<Hit>& hits);

  bool lines_;
  Field field_ = Field::path;
  struct Partial {
    Hit hit;
    std::uint64_t column = 0;
    std::uint64_t skipped = 0;  // Bytes of the line before those that are kept.
  } partial_;
};

}  // namespace tenon::tools
