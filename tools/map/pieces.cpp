#include "tools/map/pieces.hpp"

#include <algorithm>
#include <numeric>

#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t min_piece_size = 150;

bool introduces(std::string_view line) {
  line = trim(line);
  constexpr std::string_view marks[] = {"//", "/*", "*", "# ", "#[", "@", "template"};
  return line == "#" || std::ranges::any_of(marks, [&](std::string_view mark) { return line.starts_with(mark); });
}

// For each line, the symbol that it goes with, or -1. `sizes` has the bytes before each line.
std::vector<int> owners_of(const std::vector<std::string_view>& lines, const std::vector<std::size_t>& sizes,
                           const std::vector<Symbol>& symbols) {
  std::vector<int> owners(lines.size(), -1);
  std::vector<bool> is_divided(symbols.size());
  for (std::size_t n = 0; n < symbols.size(); ++n) {
    const Symbol& symbol = symbols[n];
    if (symbol.parent >= 0 && !is_divided[symbol.parent]) continue;
    const std::size_t end = std::min<std::size_t>(symbol.last, lines.size());
    std::size_t begin = std::min<std::size_t>(symbol.first - 1, end);
    is_divided[n] = sizes[end] - sizes[begin] > max_piece_size || symbol.kind == SymbolKind::space;
    if (symbol.kind == SymbolKind::value && !is_divided[n]) continue;
    while (begin > 0 && symbol.kind != SymbolKind::heading && owners[begin - 1] == symbol.parent &&
           introduces(lines[begin - 1])) {
      --begin;
    }
    for (; begin < end; ++begin) owners[begin] = static_cast<int>(n);
  }
  return owners;
}

std::string qualified_name(const std::vector<Symbol>& symbols, int place) {
  std::string name;
  for (; place >= 0 && symbols[place].kind != SymbolKind::space; place = symbols[place].parent) {
    const std::string_view joint = symbols[place].kind == SymbolKind::heading ? " > " : ".";
    name.insert(0, name.empty() ? "" : joint).insert(0, symbols[place].name);
  }
  return abridged(name, 200);
}

}  // namespace

std::vector<CodePiece> pieces_of(std::string_view text, const std::vector<Symbol>& symbols) {
  const std::vector<std::string_view> lines = split_lines(text);
  std::vector<std::size_t> sizes{0};  // Indentation does not count, as no model gets it.
  for (const std::string_view line : lines) sizes.push_back(sizes.back() + trim(line).size());
  const std::vector<int> owners = owners_of(lines, sizes, symbols);
  const auto is_blank = [&](std::size_t line) { return sizes[line + 1] == sizes[line]; };

  std::vector<CodePiece> pieces;
  for (std::size_t begin = 0, end = 0; begin < lines.size(); begin = end) {
    end = begin + 1;
    if (is_blank(begin)) continue;
    for (; end < lines.size() && sizes[end + 1] - sizes[begin] <= max_piece_size; ++end) {
      const bool leaves_scraps = std::min(sizes[end] - sizes[begin], sizes.back() - sizes[end]) < min_piece_size;
      if (owners[end] != owners[end - 1] && !leaves_scraps) break;
    }
    while (is_blank(end - 1)) --end;

    std::map<int, std::size_t> shares;
    std::string code;
    for (std::size_t line = begin; line < end; ++line) {
      shares[owners[line]] += sizes[line + 1] - sizes[line];
      code += first_words(lines[line], 2 * max_piece_size);
      if (!code.ends_with('\n')) code += '\n';
    }
    const int owner = std::ranges::max_element(shares, {}, [](const auto& each) { return each.second; })->first;
    pieces.push_back(
        {qualified_name(symbols, owner), printable(code), static_cast<int>(begin) + 1, static_cast<int>(end)});
  }
  return pieces;
}

}  // namespace tenon::tools
