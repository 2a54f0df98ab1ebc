#include "protocol/net/route.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::net {
namespace {

namespace urls = boost::urls;

// The error names `what` and not the URL, which may hold a password.
urls::url_view parse_url(std::string_view text, std::string_view what) {
  const auto url = urls::parse_uri(text);
  if (!url || url->encoded_host().empty() ||
      (url->scheme_id() != urls::scheme::http && url->scheme_id() != urls::scheme::https)) {
    throw Error(fmt::format("{} is not a valid http:// or https:// URL", what));
  }
  return *url;
}

Address address_of(const urls::url_view& url) {
  const bool tls = url.scheme_id() == urls::scheme::https;
  const std::string_view usual_port = tls ? "443" : "80";
  return {.tls = tls,
          .host = lowercase(url.host_address()),
          .port = std::string(url.port().empty() ? usual_port : std::string_view(url.port())),
          .authority = std::string(url.encoded_host_and_port()),
          .credentials = url.userinfo()};
}

std::string either_case(const Environment& environment, std::string_view name) {
  const std::string lower = variable(environment, lowercase(name));
  return std::string(trim(lower.empty() ? variable(environment, name) : lower));
}

bool is_loopback(const urls::url_view& url, std::string_view host) {
  if (url.host_type() == urls::host_type::ipv4) return url.host_ipv4_address().is_loopback();
  return host == "::1" || host == "localhost" || host.ends_with(".localhost");
}

bool in_network(const urls::url_view& url, std::string_view network) {
  const std::size_t slash = network.find('/');
  const auto base = urls::parse_ipv4_address(network.substr(0, slash));
  if (slash == std::string_view::npos || !base || url.host_type() != urls::host_type::ipv4) return false;
  const long bits = std::strtol(std::string(network.substr(slash + 1)).c_str(), nullptr, 10);
  const std::uint64_t differing = base->to_uint() ^ url.host_ipv4_address().to_uint();
  return bits >= 0 && bits <= 32 && differing >> (32 - bits) == 0;
}

bool exempt(const urls::url_view& url, const Address& server, std::string_view list) {
  while (!list.empty()) {
    std::string_view entry = list.substr(0, list.find_first_of(", "));
    list.remove_prefix(std::min(entry.size() + 1, list.size()));
    if (entry == "*" || in_network(url, entry)) return true;
    entry.remove_prefix(std::min(entry.find_first_not_of("*."), entry.size()));
    for (const std::string& name : {server.host, server.host + ":" + server.port}) {
      if (!entry.empty() && (name == entry || name.ends_with("." + std::string(entry)))) return true;
    }
  }
  return false;
}

std::optional<Address> proxy_for(const urls::url_view& url, const Address& server, const Environment& environment) {
  if (is_loopback(url, server.host) || exempt(url, server, lowercase(either_case(environment, "NO_PROXY")))) {
    return std::nullopt;
  }
  for (const std::string_view name : {server.tls ? "HTTPS_PROXY" : "HTTP_PROXY", "ALL_PROXY"}) {
    std::string value = either_case(environment, name);
    if (value.empty()) continue;
    if (value.find("://") == std::string::npos) value.insert(0, "http://");
    if (!lowercase(value).starts_with("http://")) throw Error(fmt::format("{} must name an http:// proxy", name));
    return address_of(parse_url(value, name));
  }
  return std::nullopt;
}

}  // namespace

Destination destination_of(std::string_view url, const Environment& environment) {
  const urls::url_view parsed = parse_url(url, "the address");
  Route route{.server = address_of(parsed)};
  route.proxy = proxy_for(parsed, route.server, environment);
  if (route.server.tls) {
    route.ca_file = variable(environment, "SSL_CERT_FILE");
    route.ca_folder = variable(environment, "SSL_CERT_DIR");
  }
  const std::string target(parsed.encoded_target());
  return {std::move(route), target.starts_with('/') ? target : "/" + target};
}

}  // namespace tenon::net
