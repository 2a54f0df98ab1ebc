// The methods behind `tenon auth`. No result holds a key.
#pragma once

#include "protocol/types/codec.hpp"

namespace tenon::method {

struct KeyInfo {
  std::string provider;
  std::string source;  // "keyring", "file", or the name of a variable or setting.
  std::string address;
  std::optional<std::string> unused;  // Why, if this client's sessions would not use it.
};
BOOST_DESCRIBE_STRUCT(KeyInfo, (), (provider, source, address, unused))

// Says where each provider's key comes from. No result holds a key.
struct ListKeys {
  static constexpr std::string_view name = "_tenon/auth/list";
  struct Result {
    std::vector<KeyInfo> keys;
    std::vector<std::string> providers;  // All, with a key or not.
  };
};
BOOST_DESCRIBE_STRUCT(ListKeys, (), ())
BOOST_DESCRIBE_STRUCT(ListKeys::Result, (), (keys, providers))

struct KeyChange {
  std::string address;              // The only one to which a new key goes.
  std::optional<std::string> file;  // Where it is kept, if not in the keyring.
  std::vector<std::string> warnings;
};
BOOST_DESCRIBE_STRUCT(KeyChange, (), (address, file, warnings))

// Stores a provider's key.
struct LogIn {
  static constexpr std::string_view name = "_tenon/auth/login";
  using Result = KeyChange;
  std::string provider;
  std::optional<std::string> key;  // Without it, the provider is only checked.
};
BOOST_DESCRIBE_STRUCT(LogIn, (), (provider, key))

// Removes a provider's stored key.
struct LogOut {
  static constexpr std::string_view name = "_tenon/auth/logout";
  using Result = KeyChange;
  std::string provider;
};
BOOST_DESCRIBE_STRUCT(LogOut, (), (provider))

}  // namespace tenon::method
