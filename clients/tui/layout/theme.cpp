#include "clients/tui/layout/theme.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "clients/cli/place.hpp"
#include "protocol/types/error.hpp"

namespace tenon::tui {
namespace {

struct InkColours {
  Ink ink;
  std::string_view ansi;
  int on_dark, on_light;
};

constexpr std::array<InkColours, 12> ink_colours{{
    {Ink::dim, "2", 0x8c909a, 0x6b7078},
    {Ink::accent, "36", 0xe8a857, 0xa85a00},
    {Ink::good, "32", 0x7cc688, 0x1c7a38},
    {Ink::bad, "31", 0xf27b7b, 0xc22b2b},
    {Ink::warning, "33", 0xe3c567, 0x8a6500},
    {Ink::code, "36", 0x7fc8d6, 0x0a6e80},
    {Ink::link, "34", 0x7fb0f5, 0x1a5fc8},
    {Ink::keyword, "35", 0xc79bf0, 0x8338b8},
    {Ink::string, "32", 0xa5cf8a, 0x2f7020},
    {Ink::number, "33", 0xe8b07a, 0xa04e10},
    {Ink::comment, "2", 0x8c909a, 0x6b7078},
    {Ink::call, "34", 0x7fb0f5, 0x1a5fc8},
}};

Rgb rgb(int hex) { return {hex >> 16, hex >> 8 & 255, hex & 255}; }

Rgb mixed(Rgb base, const Rgb& tint, int percent) {
  for (std::size_t n = 0; n < 3; ++n) base[n] += (tint[n] - base[n]) * percent / 100;
  return base;
}

// Among the 256 colours, a grey if it is one. Else the cube's nearest, which must keep the hue of a faint tint.
int nearest_of_256(const Rgb& colour) {
  const auto [least, most] = std::ranges::minmax(colour);
  if (most - least < 18) return 232 + std::clamp(((least + most) / 2 - 3) / 10, 0, 23);
  const auto step = [](int value) { return value < 48 ? 0 : std::max((value - 35) / 40, 1); };
  Rgb steps{step(colour[0]), step(colour[1]), step(colour[2])};
  if (most < 115 || steps == Rgb{steps[0], steps[0], steps[0]}) {
    const int top = std::max(step(most), 1);
    for (std::size_t n = 0; n < 3; ++n) steps[n] = colour[n] == most ? top : top - 1;
  }
  return 16 + 36 * steps[0] + 6 * steps[1] + steps[2];
}

std::string percent_encoded(std::string_view text, std::string_view also) {
  std::string safe;
  for (const char byte : text) {
    const bool stays = byte > ' ' && byte <= '~' && also.find(byte) == std::string_view::npos;
    safe += stays ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  }
  return safe;
}

}  // namespace

bool is_light(const Rgb& colour) { return 299 * colour[0] + 587 * colour[1] + 114 * colour[2] > 128'000; }

std::string file_link(std::string_view path) {
  return cli::remote_host() != nullptr ? "" : "file://" + percent_encoded(path, "%#?");
}

Theme Theme::ansi() {
  Theme theme;
  for (const InkColours& each : ink_colours) theme.inks_[each.ink] = each.ansi;
  return theme;
}

Theme Theme::on_any(bool exact) {
  Theme theme;
  theme.exact_ = exact;
  for (const InkColours& each : ink_colours)
    theme.inks_[each.ink] = theme.code(38, mixed(rgb(each.on_light), rgb(each.on_dark), 35));
  return theme;
}

Theme Theme::on(const Rgb& background, bool exact) {
  Theme theme;
  theme.exact_ = exact;
  const bool light = is_light(background);
  for (const InkColours& each : ink_colours)
    theme.inks_[each.ink] = theme.code(38, rgb(light ? each.on_light : each.on_dark));
  const auto tint = [&](Paper paper, int colour, int percent) {
    theme.papers_[paper] = theme.code(48, mixed(background, rgb(colour), percent));
  };
  tint(Paper::band, 0x808080, light ? 13 : 20);
  tint(Paper::block, 0x808080, light ? 8 : 11);
  tint(Paper::added, 0x2ea043, 17);
  tint(Paper::removed, 0xf04a44, light ? 13 : 17);
  tint(Paper::added_word, 0x2ea043, light ? 38 : 45);
  tint(Paper::removed_word, 0xf04a44, light ? 32 : 42);
  if (exact) return theme;
  // The dark reds and greens among the 256 are loud, so only changed words get them.
  theme.papers_[Paper::added] = light ? "48;5;194" : theme.papers_[Paper::block];
  theme.papers_[Paper::removed] = light ? "48;5;224" : theme.papers_[Paper::block];
  theme.papers_[Paper::added_word] = light ? "48;5;157" : "48;5;22";
  theme.papers_[Paper::removed_word] = light ? "48;5;217" : "48;5;52";
  return theme;
}

void Theme::set(const std::string& role, std::string_view colour) {
  int hex = 0;
  if (colour.size() != 7 || !colour.starts_with('#') ||
      std::from_chars(colour.begin() + 1, colour.end(), hex, 16).ptr != colour.end() || hex < 0) {
    throw BadInput(fmt::format("{}: write a colour as \"#rrggbb\"", role));
  }
  if (Ink ink{}; boost::describe::enum_from_string(role.c_str(), ink)) {
    inks_[ink] = code(38, rgb(hex));
  } else if (Paper paper{}; boost::describe::enum_from_string(role.c_str(), paper)) {
    papers_[paper] = code(48, rgb(hex));
  } else {
    throw BadInput(fmt::format("no colour is called \"{}\"; docs/terminal.md lists them", role));
  }
}

std::string Theme::code(int layer, const Rgb& colour) const {
  return exact_ ? fmt::format("{};2;{};{};{}", layer, colour[0], colour[1], colour[2])
                : fmt::format("{};5;{}", layer, nearest_of_256(colour));
}

std::string Theme::switch_to(const Style& style) const {
  std::string codes = "\x1b[0";
  for (const auto& [mark, code] : {std::pair(bold, ";1"), {italic, ";3"}, {underlined, ";4"}, {struck, ";9"}}) {
    if ((style.marks & mark) != 0) codes += code;
  }
  if (const auto ink = inks_.find(style.ink); ink != inks_.end()) codes += ';' + ink->second;
  if (const auto paper = papers_.find(style.paper); paper != papers_.end()) codes += ';' + paper->second;
  return codes + 'm';
}

std::string Theme::erase(Paper paper) const {
  return papers_.contains(paper) ? switch_to({.paper = paper}) + "\x1b[K\x1b[m" : "\x1b[K";
}

std::string Theme::paint(const Line& line) const {
  std::string bytes = erase(line.fill);
  Style current;
  for (const Span& span : line.spans) {
    Style style = span.style;
    if (style.paper == Paper::none) style.paper = line.fill;
    if (std::exchange(current, style) != style) bytes += switch_to(style);
    bytes += span.link.empty()
                 ? span.text
                 : fmt::format("\x1b]8;;{}\x1b\\{}\x1b]8;;\x1b\\", percent_encoded(span.link, ""), span.text);
  }
  return current == Style{} ? bytes : bytes + "\x1b[m";
}

}  // namespace tenon::tui
