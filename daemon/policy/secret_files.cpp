#include "daemon/policy/secret_files.hpp"

#include <algorithm>
#include <mutex>

#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/shell/exposure.hpp"

namespace tenon::policy {

bool is_secret(const fs::path& file) {
  const std::string name = lowercase(std::string_view(file.native()).substr(file.native().rfind('/') + 1));
  const std::string_view ending = std::string_view(name).substr(name.rfind('.') + 1);
  const auto says = [&](std::string_view words) {
    return any_word(words, [&](std::string_view word) { return holds(name, word); });
  };
  if (name.starts_with(".env.") || name.ends_with(".env")) return !says("example sample template .dist default .d.ts");
  if (name.starts_with("id_")) {
    return !holds(name, ".") && says("id_rsa id_dsa id_ecdsa id_ed25519");
  }
  if (!holds(name, ".")) return false;
  if (ending == "pem")
    return says("priv key") ? !says("pub") : !says("cert chain bundle root pub") && !name.starts_with("ca");
  return is_one_of(ending, "key p12 pfx ppk jks") ||
         is_one_of(name, ".envrc .dev.vars .netrc .pgpass .pypirc .git-credentials");
}

// Every call of a tool needs them, and listing them would be most of its cost.
Credentials::Credentials(const Environment& environment, const fs::path& real_home) {
  constexpr std::size_t most_kept = 16;
  static std::mutex mutex;
  static std::map<std::string, decltype(places_)> kept;
  std::string all = real_home;
  for (const auto& [name, value] : environment) all.append(1, '\0').append(name).append(1, '=').append(value);

  const std::scoped_lock lock(mutex);
  if (kept.size() > most_kept) kept.clear();
  auto& known = kept[fingerprint(all)];
  if (!known) {
    const fs::path home = variable(environment, "HOME");
    std::vector<std::string> places;
    for (const fs::path& path : tools::credential_paths(environment)) {
      const fs::path real =
          home.is_absolute() && is_inside(path, home) ? real_home / path.lexically_relative(home) : path;
      places.push_back((real / "").lexically_normal().parent_path());
    }
    known = std::make_shared<const std::vector<std::string>>(std::move(places));
  }
  places_ = known;
}

bool Credentials::hold(std::string_view path) const {
  return places_ && std::ranges::any_of(*places_, [&](const std::string& place) {
           return path.starts_with(place) && (path.size() == place.size() || path[place.size()] == '/');
         });
}

}  // namespace tenon::policy
