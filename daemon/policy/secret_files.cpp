#include "daemon/policy/secret_files.hpp"

#include "daemon/policy/words.hpp"
#include "protocol/types/text.hpp"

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
  return is_one_of(ending, "key p12 pfx ppk jks") || is_one_of(name, ".netrc .pgpass .pypirc .git-credentials");
}

}  // namespace tenon::policy
