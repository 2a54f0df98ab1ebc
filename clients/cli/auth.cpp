#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "clients/cli/client.hpp"
#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "protocol/types/auth_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

int list_keys(const Home& home, const Given& given) {
  const std::vector<method::KeyInfo> keys = Client::open(home).call(method::ListKeys{}).keys;
  if (given.has("--json")) return print_json(to_json(keys));
  if (keys.empty()) print_error("No provider has a key. `tenon auth login` stores one.\n");
  std::size_t provider_width = 0, source_width = 0;
  for (const method::KeyInfo& key : keys) {
    provider_width = std::max(provider_width, key.provider.size());
    source_width = std::max(source_width, key.source.size());
  }
  for (const method::KeyInfo& key : keys) {
    print(printable(fmt::format("{:<{}}  {:<{}}  {}{}\n", key.provider, provider_width, key.source, source_width,
                                key.address, key.unused ? "  (not used: " + *key.unused + ")" : "")));
  }
  return 0;
}

int log_in(const Home& home, const Given& given) {
  // The parser's own message would repeat the key.
  if (given.all("PROVIDER").size() > 1) throw BadInput("name only the provider: the key is asked for, or piped in");
  std::string provider = given.text("PROVIDER").value_or("");
  const bool at_terminal = ::isatty(STDIN_FILENO) != 0;
  if (provider.empty() && !at_terminal) throw BadInput("name the provider, as in: tenon auth login anthropic < FILE");
  Client client = Client::open(home);
  if (provider.empty()) {
    provider =
        ask_line(fmt::format("Providers: {}\nWhich one? ", fmt::join(client.call(method::ListKeys{}).providers, ", ")));
  }
  method::LogIn request{to_utf8(provider)};
  const std::string address = client.call(request).address;
  if (at_terminal) {
    request.key = ask_unseen(fmt::format("Key for {} (not shown): ", address));
  } else {
    request.key = to_utf8(read_all(STDIN_FILENO, "the key", 65'536));
  }
  const method::KeyChange change = client.call(request);
  print_warnings(change.warnings);
  print(printable(fmt::format("The key of {} is stored in {}.\nIt is sent only to {}.\n", provider,
                              change.file ? *change.file + ", which only you can read" : "the system's keyring",
                              change.address)));
  return 0;
}

int log_out(const Home& home, const Given& given) {
  const std::string provider = given.text("PROVIDER").value_or("");
  const method::KeyChange change = Client::open(home).call(method::LogOut{to_utf8(provider)});
  print(printable(fmt::format("The stored key of {} is removed.\n", provider)));
  print_warnings(change.warnings);
  return 0;
}

}  // namespace

Commands auth_commands() {
  return {
      {"auth", "List, store or remove providers' keys", list_keys, {json_flag()}},
      {"auth list", "Say where each key comes from", list_keys, {json_flag()}},
      {"auth login",
       "Store a key, which is asked for or read from standard input",
       log_in,
       {{"PROVIDER", "Such as anthropic, openai or google", "", Times::many}}},
      {"auth logout", "Remove a stored key", log_out, {{"PROVIDER", "", "", Times::required}}},
  };
}

}  // namespace tenon::cli
