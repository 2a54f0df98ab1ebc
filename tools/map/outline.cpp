#include "tools/map/outline.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/error.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/map/tags.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_outlined_size = std::size_t{4} << 20;
constexpr std::size_t room_for_a_note = 100;

struct OutlineRow {
  std::size_t depth = 0;
  std::string text;
};

std::vector<OutlineRow> rows_of(const Tags& tags) {
  std::vector<OutlineRow> rows;
  for (const Symbol& symbol : tags.symbols) {
    const std::size_t depth = symbol.parent < 0 ? 0 : rows[symbol.parent].depth + 1;
    const std::string end = symbol.last > symbol.first ? fmt::format("-{}", symbol.last) : "";
    rows.push_back({depth, fmt::format("{:{}}{}{} {}\n", "", 2 * depth, symbol.first, end, symbol.signature)});
  }
  return rows;
}

}  // namespace

std::optional<std::string> outline(std::string_view path, std::string_view text, std::size_t limit) {
  if (text.size() > max_outlined_size) throw Error("A file of more than 4 MB gets no outline. Use grep on it.");
  const std::optional<Tags> tags = Tagger().tags_of(path, without_bom(text));
  if (!tags) return std::nullopt;
  std::string out;
  if (!tags->imports.empty()) {
    const std::string imports = fmt::format("Imports: {}", fmt::join(tags->imports, ", "));
    out = abridged(imports, std::min<std::size_t>(limit / 4, 1'000)) + '\n';
  }
  const std::vector<OutlineRow> rows = rows_of(*tags);
  if (rows.empty()) return out + "It has no definitions or headings.\n";

  // Level by level, so that one long class does not crowd out the rest.
  std::vector<const OutlineRow*> shown(rows.size());
  std::ranges::transform(rows, shown.begin(), [](const OutlineRow& row) { return &row; });
  std::ranges::sort(shown, {}, [](const OutlineRow* row) { return std::pair(row->depth, row); });
  std::size_t size = out.size() + room_for_a_note;
  shown.erase(std::ranges::find_if(shown, [&](const OutlineRow* row) { return (size += row->text.size()) > limit; }),
              shown.end());
  std::ranges::sort(shown);
  for (const OutlineRow* row : shown) out += row->text;
  if (shown.size() < rows.size()) out += fmt::format("[{} more did not fit.]\n", rows.size() - shown.size());
  return out;
}

}  // namespace tenon::tools
