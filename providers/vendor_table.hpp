// The built-in providers. Adding one takes a row in vendor_table.cpp.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "providers/formats/formats.hpp"

namespace tenon::providers {

// Where a vendor serves the models whose ids start in a certain way.
struct Route {
  std::string_view id_start;
  const Format* format;
  std::string_view path;  // Added to the vendor's address.
};

enum class Hosting : std::uint8_t {
  cloud,    // Needs a key.
  gateway,  // Runs on the user's machine and calls hosted models.
  local,    // Runs the models itself: they cost nothing, and their limits are the server's settings.
};

struct Vendor {
  std::string_view name;
  std::string_view url;  // "{NAME}" stands for that variable.
  const Format* format = &chat_format;
  // Its variables are <NAME>_API_KEY and <NAME>_BASE_URL. Those of this stem are tried before them.
  std::string_view stem;
  std::string_view model;  // A good first choice, where the catalogue lists none.
  Hosting hosting = Hosting::cloud;
  bool looked_for = false;  // At its address, when nothing else is set up.
  Quirks quirks;
  std::string_view root;          // The path for an address that has none, if not the format's usual one.
  std::span<const Route> routes;  // The first match counts.
};

// In the order in which a default model is looked for.
std::span<const Vendor> vendors();

}  // namespace tenon::providers
