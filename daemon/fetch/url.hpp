// URLs as models and pages write them. No I/O.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tenon::fetch {

struct Url {
  std::string text;      // With all escaped that must be, and without the fragment.
  std::string host;      // In lower case, and without an IPv6 address's brackets.
  std::string fragment;  // Decoded.
};

// Without a scheme it is https, or http for this machine. Throws BadInput.
Url parse_url(std::string_view written);

// Where a link on the page at `base` leads, whatever its scheme. Nothing if either is malformed.
std::optional<std::string> resolve_link(std::string_view base, std::string_view link);

// For a value in a query.
std::string escaped_value(std::string_view text);

}  // namespace tenon::fetch
