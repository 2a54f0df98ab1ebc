#include "daemon/chat_page/site.hpp"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/config/jsonc.hpp"
#include "daemon/fetch/url.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::chat_page {
namespace {

struct BuiltIn {
  std::string_view name, text;
};

constexpr BuiltIn built_in_sites[] = {
    {
        "chatgpt",
#include "chatgpt.json.inc"
    },
    {
        "claude",
#include "claude.json.inc"
    },
    {
        "gemini",
#include "gemini.json.inc"
    },
};

fs::path sites_folder(const Home& home) { return home.config / "sites"; }

bool is_site_name(std::string_view name) {
  return !name.empty() && holds_only(lowercase(name), "abcdefghijklmnopqrstuvwxyz0123456789-_");
}

}  // namespace

Site parse_site(std::string_view built_in, std::string_view own) {
  json::object keys = config::parse_settings(built_in);
  std::vector<std::string_view> known;
  for_each_member<Site>([&](auto member) { known.emplace_back(member.name); });
  for (const auto& [key, value] : config::parse_settings(own)) {
    if (std::ranges::count(known, std::string_view(key)) == 0)
      throw BadInput(fmt::format("there is no key \"{}\"; the keys are {}", summary(key, 40), fmt::join(known, ", ")));
    keys[key] = value.is_string() && trim(value.get_string()).empty() ? json::value() : value;
  }
  auto site = from_json<Site>(keys);
  const std::string_view written = trim(site.url);
  const std::string_view fragment = written.substr(std::min(written.find('#'), written.size()));  // It may be a route.
  site.url = fetch::parse_url(written).text.append(fragment);
  if (site.context < 4'000 || site.max_message < 1'000)
    throw BadInput("context must be at least 4000, and max_message 1000");
  if (site.settle_ms < 1 || site.wait_seconds < 1) throw BadInput("settle_ms and wait_seconds must be above 0");
  return site;
}

std::vector<std::string> site_names(const Home& home) {
  std::set<std::string> own;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(sites_folder(home), no_folder)) {
    if (entry.path().extension() == ".json" && is_site_name(entry.path().stem().native()))
      own.insert(entry.path().stem());
  }
  std::vector<std::string> names;
  for (const BuiltIn& site : built_in_sites) own.erase(names.emplace_back(site.name));
  names.insert(names.end(), own.begin(), own.end());
  return names;
}

Site load_site(const Home& home, const std::string& name) {
  const fs::path file = sites_folder(home) / (name + ".json");
  const auto* built_in = std::ranges::find(built_in_sites, name, &BuiltIn::name);
  const bool is_built_in = built_in != std::end(built_in_sites);
  const std::optional<std::string> own = is_site_name(name) ? read_file(file, std::size_t{64} << 10) : std::nullopt;
  if (!is_built_in && !own) {
    throw BadInput(fmt::format("There is no chat page \"{}\". Use browser/{}, or describe another in {}/NAME.json.",
                               summary(name, 80), fmt::join(site_names(home), ", browser/"),
                               sites_folder(home).native()));
  }
  try {
    Site site = parse_site(is_built_in ? built_in->text : "", own.value_or(""));
    site.name = name;
    site.file = file;
    site.is_built_in = is_built_in;
    site.is_edited = own.has_value();
    return site;
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}: {}", file.native(), error.what()));
  }
}

}  // namespace tenon::chat_page
