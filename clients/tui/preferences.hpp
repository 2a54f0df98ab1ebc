// The terminal UI's own settings: terminal.json and themes/NAME.json, beside config.json.
#pragma once

#include "clients/tui/layout/theme.hpp"
#include "protocol/types/home.hpp"
#include "protocol/types/json.hpp"

namespace tenon::tui {

struct Preferences {
  // These throw BadInput, naming the file.
  static Preferences load(const Home& home);
  static void save(const Home& home, std::string_view name, const json::value& value);

  std::optional<std::string> theme;
  bool vi = false;
  bool notify = true;
  bool plain = false;
};
BOOST_DESCRIBE_STRUCT(Preferences, (), (theme, vi, notify, plain))

std::vector<std::string> theme_names(const Home& home);

// `background` is the terminal's, if it has said. Throws BadInput.
Theme theme_named(const std::string& name, const Home& home, const Environment& environment,
                  const std::optional<Rgb>& background);

// From the terminal's "rgb:RRRR/GGGG/BBBB".
std::optional<Rgb> colour_in(std::string_view answer);

}  // namespace tenon::tui
