#include "daemon/browser/place.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>
#include <fmt/format.h>

#include "protocol/net/reach.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::browser {
namespace {

namespace urls = boost::urls;

// As a browser does, it leaves a percent sign that starts no escape.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto escape = urls::make_pct_string_view(text.substr(at, 3));
    const bool is_escape = text[at] == '%' && escape.has_value();
    plain += is_escape ? escape->decode()[0] : text[at];
    if (is_escape) at += 2;
  }
  return plain;
}

}  // namespace

std::string Place::authority() const {
  return host.find(':') == npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

Place place_of(std::string_view url) {
  const std::string scheme = lowercase(url.substr(0, url.find(':')));
  if (url == "about:blank" || scheme == "data" || scheme == "blob") return {};
  if (scheme == "file") {
    const std::string path = unescaped(url.substr(0, url.find_first_of("?#")).substr(scheme.size()));
    if (!path.starts_with(":///") || path.find('\0') != npos)
      throw BadInput("A file's address starts with file:///. Or give just its path.");
    return {.file = fs::path(path.substr(3)).lexically_normal()};
  }
  // Browsers allow more in a path than the standard does, so only what comes before it is parsed.
  const auto origin = urls::parse_uri(url.substr(0, url.find_first_of("/\\?#", scheme.size() + 3)));
  if ((scheme != "http" && scheme != "https") || !origin || origin->encoded_host().empty())
    throw BadInput(fmt::format("{} is no http, https or file address that the browser may open.", summary(url, 200)));
  const int usual_port = scheme == "http" ? 80 : 443;
  return {lowercase(origin->host_address()), origin->has_port() ? origin->port_number() : usual_port};
}

std::optional<Place> place_if_any(std::string_view url) try { return place_of(url); } catch (const BadInput&) {
  return std::nullopt;
}

std::string as_url(std::string_view text) {
  text = trim(text);
  const std::string first = lowercase(text.substr(0, text.find_first_of("/?#")));
  const std::size_t colon = first.rfind(':');
  const bool has_port = colon != npos && std::isdigit(static_cast<unsigned char>(first[colon + 1])) != 0;
  if (colon != npos && !has_port) return std::string(text);
  if (has_port || net::reach_of(first) != net::Reach::open) return "http://" + std::string(text);
  const bool is_file = first.starts_with('.') || first.find('.') == npos || first.ends_with(".html") ||
                       first.ends_with(".htm") || first.ends_with(".svg");
  return is_file ? "" : "https://" + std::string(text);
}

std::string file_url(const fs::path& file) {
  urls::url url("file:///");
  for (const fs::path& name : file.relative_path()) url.segments().push_back(name.native());
  return url.buffer();
}

}  // namespace tenon::browser
