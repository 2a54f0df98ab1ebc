#include "daemon/git/keys.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::git {
namespace {

struct KeyForm {
  std::string_view kind, pattern;
};

constexpr auto key_forms = std::to_array<KeyForm>({
    {"a private key",
     R"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[^A-Za-z0-9]|\\[rn]|[\w-]+: [^\n]*\n)*[A-Za-z0-9+/]{40}[A-Za-z0-9+/=\s\\]*)"},
    {"an AWS access key", R"(\b(?:AKIA|ASIA)[A-Z2-7]{16}\b)"},
    {"a GitHub token", R"(\b(?:gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{60})\w*)"},
    {"a GitLab token", R"(\bglpat-[\w-]{20}[\w-]*)"},
    {"a model provider's key",
     R"(\b(?:sk-(?:ant|proj|svcacct|admin|or)-[\w-]{32}|(?:sk-|xai-|gsk_)[A-Za-z0-9]{32})[\w-]*)"},
    {"a Google key", R"(\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{28}))"},
    {"a Slack token", R"(\bxox[abprs]-\d{8}[\w-]{16}[\w-]*|hooks\.slack\.com/services/T\w+/B\w+/\w{20}\w*)"},
    {"a Stripe key", R"(\b[sr]k_live_[A-Za-z0-9]{20}\w*)"},
    {"a registry's token", R"(\b(?:npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40}|hf_[A-Za-z]{34}|dckr_pat_[\w-]{20})[\w-]*)"},
    {"a password in an address", R"(\b[a-z][a-z0-9+]*://[\w.-]*:[\w.~!*+=-]{12}[\w.~!*+=-]*@[\w-]+\.[\w.-]+)"},
});

// All in one pass, which leaves a group for each form.
const RE2& any_key() {
  static const RE2 pattern = [] {
    std::string all;
    for (const KeyForm& form : key_forms) all += fmt::format("{}({})", all.empty() ? "" : "|", form.pattern);
    RE2::Options options(RE2::Latin1);
    options.set_max_mem(32 << 20);
    return RE2(all, options);
  }();
  return pattern;
}

// As in documentation.
bool is_placeholder(std::string_view key) {
  if (key.starts_with("-----")) return false;
  const std::string plain = lowercase(key);
  return std::set<char>(key.begin(), key.end()).size() < 10 ||
         any_word(
             "example xxxxxx your_ your- password changeme @127.0.0.1",
             [&](std::string_view word) { return holds(plain, word); });
}

}  // namespace

std::vector<FoundKey> keys_in(std::string_view bytes, const std::vector<std::string>& own) {
  std::vector<FoundKey> found;
  for (const std::string& key : own) {
    const void* at = bytes.empty() ? nullptr : ::memmem(bytes.data(), bytes.size(), key.data(), key.size());
    if (at != nullptr) found.push_back({"one of the user's own keys", {static_cast<const char*>(at), key.size()}});
  }
  std::array<re2::StringPiece, key_forms.size() + 1> groups;
  for (std::size_t at = 0; any_key().Match({bytes.data(), bytes.size()}, at, bytes.size(), RE2::UNANCHORED,
                                           groups.data(), static_cast<int>(groups.size()));) {
    const std::string_view key(groups[0].data(), groups[0].size());
    at = key.data() + key.size() - bytes.data();
    const auto* form = std::find_if(groups.begin() + 1, groups.end(), [](const auto& each) { return !each.empty(); });
    if (!is_placeholder(key)) found.push_back({key_forms.at(form - groups.begin() - 1).kind, key});
  }
  return found;
}

}  // namespace tenon::git
