// Reads what the user has set up for a vendor, in the environment and in config.json. For this folder alone.
#pragma once

#include <array>

#include "providers/vendor_table.hpp"
#include "providers/vendors.hpp"

namespace tenon::providers {

// The built-in providers, then the user's own.
std::vector<Vendor> all_vendors(const ProviderConfigs& configs);
Vendor vendor_named(std::string_view name);  // Any name will do.
const ProviderConfig& config_of(const Vendor& vendor, const ProviderConfigs& configs);

inline constexpr std::string_view key_suffix = "_API_KEY";
inline constexpr std::string_view url_suffix = "_BASE_URL";

// The names of a vendor's variables of one kind, in the order in which they are tried.
std::array<std::string, 2> variables_of(const Vendor& vendor, std::string_view suffix);

// Without the space or byte order mark that came with pasting it.
std::string cleaned(std::string_view text);
// As a message names it.
std::string setting_name(std::string_view provider, std::string_view name);

// A setting, and what to call it in a message.
struct Given {
  std::string value;
  std::string source;
};

struct Account {
  Given url;
  Given key;
  std::string key_command;

  bool has_key() const { return !key.value.empty() || !key_command.empty(); }
};

// A key in the settings belongs to the address in the settings, so an address from the environment never gets it.
Account account_of(const Vendor& vendor, const ProviderConfig& config, const Environment& environment);

// The rest throw BadInput.
Given built_in_url(const Vendor& vendor, const Environment& environment);
void check_header(std::string_view text, std::string_view source);
void apply_settings(const ModelConfig& config, Model& model);
void apply_settings(const ProviderConfig& config, Model& model);  // With those of the model.

}  // namespace tenon::providers
