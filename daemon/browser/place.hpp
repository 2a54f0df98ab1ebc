// Where an address leads. No I/O.
#pragma once

#include "protocol/types/fd.hpp"

namespace tenon::browser {

// It has a host, or a file, or neither, as about:blank has.
struct Place {
  std::string host;  // In lower case, and without an IPv6 address's brackets.
  int port = 0;
  fs::path file;

  bool operator==(const Place&) const = default;
  std::string authority() const;
};

// Throws BadInput for a scheme that the browser may not open.
Place place_of(std::string_view url);
std::optional<Place> place_if_any(std::string_view url);

// Gives "localhost:3000" and "example.com/a" their scheme. Empty for what can only be a file's path.
std::string as_url(std::string_view text);

std::string file_url(const fs::path& file);

}  // namespace tenon::browser
