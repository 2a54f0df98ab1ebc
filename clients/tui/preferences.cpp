#include "clients/tui/preferences.hpp"

#include <charconv>

#include <fcntl.h>
#include <fmt/format.h>

#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

constexpr std::size_t largest_file = 65'536;

fs::path file_of(const Home& home) { return home.config / "terminal.json"; }

std::string text_of_file(const fs::path& file) {
  const std::string text = read_file(file, largest_file).value_or("");
  return trim(without_bom(text)).empty() ? "{}" : std::string(without_bom(text));
}

template <class Use>
auto with_file(const fs::path& file, const Use& use) {
  try {
    return use(parse_jsonc(text_of_file(file)));
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}: {}", file.string(), error.what()));
  }
}

std::optional<Theme> built_in(std::string_view name, bool exact, const std::optional<Rgb>& background) {
  if (name == "ansi") return Theme::ansi();
  if (name == "auto" && !background) return Theme::on_any(exact);
  if (name != "auto" && name != "dark" && name != "light") return std::nullopt;
  if (background && (name == "auto" || is_light(*background) == (name == "light")))
    return Theme::on(*background, exact);
  return Theme::on(name == "light" ? Rgb{255, 255, 255} : Rgb{24, 24, 27}, exact);
}

}  // namespace

Preferences Preferences::load(const Home& home) {
  return with_file(file_of(home), [](const json::value& file) {
    for (const auto& each : Peek(file).members()) {
      bool known = false;
      for_each_member<Preferences>([&](auto member) { known = known || each.key() == member.name; });
      if (!known)
        throw BadInput(
            fmt::format("there is no setting \"{}\": use theme, vi, notify or plain", std::string(each.key())));
    }
    return from_json<Preferences>(file);
  });
}

void Preferences::save(const Home& home, std::string_view name, const json::value& value) {
  json::object all;
  try {
    all = from_json<json::object>(parse_json(text_of_file(file_of(home))));
  } catch (const BadInput&) {
    throw BadInput(fmt::format("It holds for now. To keep it, set \"{}\" in {}, which is written by hand.", name,
                               file_of(home).string()));
  }
  all[name] = value;
  fs::create_directories(home.config);
  const Fd file(::open(file_of(home).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!file || !write_all(file.get(), serialize(all) + '\n')) throw_errno("cannot write " + file_of(home).string());
}

std::vector<std::string> theme_names(const Home& home) {
  std::vector<std::string> names{"auto", "dark", "light", "ansi"};
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(home.config / "themes", ignored)) {
    if (entry.path().extension() == ".json") names.push_back(entry.path().stem());
  }
  return names;
}

Theme theme_named(const std::string& name, const Home& home, const Environment& environment,
                  const std::optional<Rgb>& background) {
  if (!variable(environment, "NO_COLOR").empty()) return {};
  const bool exact = variable(environment, "COLORTERM") == "truecolor" || variable(environment, "COLORTERM") == "24bit";
  if (const auto theme = built_in(name, exact, background)) return *theme;
  const fs::path path = home.config / "themes" / (name + ".json");
  if (!fs::exists(path))
    throw BadInput(
        fmt::format("there is no theme \"{}\": use auto, dark, light or ansi, or write {}", name, path.string()));
  return with_file(path, [&](const json::value& file) {
    auto colours = from_json<std::map<std::string, std::string>>(file);
    const auto base = colours.extract("base");
    std::optional<Theme> theme = built_in(base ? base.mapped() : "auto", exact, background);
    if (!theme) throw BadInput("base: use auto, dark, light or ansi");
    for (const auto& [role, colour] : colours) theme->set(role, colour);
    return *theme;
  });
}

std::optional<Rgb> colour_in(std::string_view answer) {
  Rgb colour{};
  for (int& part : colour) {
    const std::size_t mark = answer.find_first_of(":/");
    if (mark == std::string_view::npos || answer.size() < mark + 3) return std::nullopt;
    answer.remove_prefix(mark + 1);
    std::from_chars(answer.begin(), answer.begin() + 2, part, 16);
  }
  return colour;
}

}  // namespace tenon::tui
