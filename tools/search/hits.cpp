#include "tools/search/hits.hpp"

#include <algorithm>
#include <utility>

#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t longest_line = 400;
constexpr std::size_t before_match = 120;  // In a line that is cut.

}  // namespace

bool path_comes_before(std::string_view a, std::string_view b) {
  const auto rank = [](char byte) { return byte == '/' ? 0 : static_cast<unsigned char>(byte); };
  return std::ranges::lexicographical_compare(a, b, {}, rank, rank);
}

std::string shown_part(std::string_view line, std::size_t match) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::size_t start = 0;
  if (line.size() > longest_line && match > before_match)
    start = line.size() - tail(line, line.size() - std::min(match - before_match, line.size())).size();
  const std::size_t end = between_words(line, start + head(line.substr(start), longest_line).size(), 1);
  start = between_words(line, start, -1);
  std::string text = printable(line.substr(start, end - start));
  std::ranges::replace(text, '\n', ' ');
  return (start > 0 ? "…" : "") + text + (end < line.size() ? "…" : "");
}

std::vector<Hit> HitReader::read(std::string_view bytes) {
  std::vector<Hit> hits;
  while (!bytes.empty()) {
    if (field_ == Field::path) {
      read_path(bytes, hits);
    } else if (field_ == Field::text) {
      read_text(bytes, hits);
    } else {
      read_digit(bytes[0]);
      bytes.remove_prefix(1);
    }
  }
  return hits;
}

void HitReader::read_path(std::string_view& bytes, std::vector<Hit>& hits) {
  const std::size_t end = bytes.find('\0');
  std::string& path = partial_.hit.path;
  path += bytes.substr(0, end);
  bytes.remove_prefix(end == npos ? bytes.size() : end + 1);
  if (end == npos) return;
  // A remark on a binary file has no NUL, so it runs into the next path.
  if (const std::size_t remark = path.rfind("\"\\0\" byte around offset "); remark != npos) {
    path.erase(0, path.find('\n', remark) + 1);
  }
  if (lines_) {
    field_ = Field::line;
  } else {
    hits.push_back(std::exchange(partial_, {}).hit);
  }
}

// A match is "line:column:text", and context is "line-text".
void HitReader::read_digit(char byte) {
  if (byte >= '0' && byte <= '9') {
    std::uint64_t& number = field_ == Field::line ? partial_.hit.line : partial_.column;
    number = number * 10 + (byte - '0');
  } else {
    partial_.hit.is_context = byte == '-';
    field_ = field_ == Field::line && byte == ':' ? Field::column : Field::text;
  }
}

void HitReader::read_text(std::string_view& bytes, std::vector<Hit>& hits) {
  const std::size_t end = bytes.find('\n');
  const std::string_view piece = bytes.substr(0, end);
  bytes.remove_prefix(end == npos ? bytes.size() : end + 1);

  // Keeps more than a window on each side of the match, so that the window knows whether it was cut.
  constexpr std::uint64_t margin = 2 * longest_line;
  std::string& text = partial_.hit.text;
  const std::uint64_t match = std::max<std::uint64_t>(partial_.column, 1) - 1 - partial_.skipped;
  const std::uint64_t skip = std::min<std::uint64_t>(piece.size(), std::max(match, margin) - margin);
  partial_.skipped += skip;
  text += piece.substr(skip, 2 * margin - text.size());
  if (end == npos) return;

  partial_.hit.holds_cr = !text.empty() && text.find('\r') < text.size() - 1;
  text = shown_part(text, match - skip);
  hits.push_back(std::exchange(partial_, {}).hit);
  field_ = Field::path;
}

}  // namespace tenon::tools
