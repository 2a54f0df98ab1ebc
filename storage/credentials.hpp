// The file that lists what `tenon auth login` stored. Only its owner can read it.
#pragma once

#include <map>
#include <vector>

#include <boost/describe.hpp>

#include "protocol/types/home.hpp"

namespace tenon::storage {

struct Credential {
  std::optional<std::string> address;  // Where the key may go. If absent, the provider's usual address.
  std::optional<std::string> key;      // Either the key,
  std::optional<std::string> keyring;  // or the name of its entry in the system's keyring.
};
BOOST_DESCRIBE_STRUCT(Credential, (), (address, key, keyring))

using Credentials = std::map<std::string, Credential>;  // By provider.

// How the name of an MCP server's sign-in starts. Its key is a JSON object.
inline constexpr std::string_view mcp_credential = "MCP ";

// The same for a token of one of the gateway's channels.
inline constexpr std::string_view gateway_credential = "gateway ";

inline bool is_of_provider(std::string_view name) {
  return !name.starts_with(mcp_credential) && !name.starts_with(gateway_credential);
}

// What must be hidden of one.
std::vector<std::string> secrets_of(std::string_view name, const Credential& credential);

fs::path credentials_file(const Home& home);

// Throws Error for a damaged file.
Credentials read_credentials(const Home& home);

// Sets or removes a provider's, and returns what it had. The file is replaced whole or not at all. Blocks.
std::optional<Credential> replace_credential(const Home& home, const std::string& provider,
                                             const std::optional<Credential>& credential);

}  // namespace tenon::storage
