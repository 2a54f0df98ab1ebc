#include "daemon/mcp/web.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <boost/url/url.hpp>
#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::mcp {

namespace urls = boost::urls;

Url::Url(std::string_view text) {
  const net::Address address = net::destination_of(text, {}).route.server;
  const urls::url_view url = *urls::parse_uri(text);
  is_secure = address.tls;
  is_local = address.host == "localhost" || address.host == "::1" ||
             (url.host_type() == urls::host_type::ipv4 && url.host_ipv4_address().is_loopback());
  origin = fmt::format("{}://{}{}", is_secure ? "https" : "http", lowercase(std::string(url.encoded_host())),
                       address.port == (is_secure ? "443" : "80") ? "" : ":" + address.port);
  path = std::string(url.encoded_path());
  if (path.ends_with('/')) path.pop_back();
}

std::string resolved_within(const std::string& base, std::string_view reference) {
  const std::string origin = Url(base).origin;
  const auto relative = urls::parse_uri_reference(reference);
  urls::url whole;
  if (!relative || !urls::resolve(*urls::parse_uri(base), *relative, whole))
    throw Error("it points to an address that is not valid");
  std::string text(whole.buffer());
  if (const Url other(text); other.origin != origin)
    throw Error(fmt::format("it points to {}{}; if you trust that, make it the url", other.origin, other.path));
  return text;
}

std::string escaped(std::string_view text) { return urls::encode(text, urls::unreserved_chars); }

std::string encoded(const Form& form) {
  std::string text;
  for (const auto& [name, value] : form) {
    if (!value.empty()) text += fmt::format("{}{}={}", text.empty() ? "" : "&", name, escaped(value));
  }
  return text;
}

std::map<std::string, std::string> query_of(std::string_view target) {
  std::map<std::string, std::string> query;
  // Boost 1.81 miscounts an empty query before a fragment, and would read past its end.
  if (const auto url = urls::parse_uri_reference(target); url && !url->encoded_query().empty()) {
    for (const auto& each : url->params()) query.emplace(each.key, each.value);
  }
  return query;
}

std::string header_of(const net::HttpResponse& response, std::string_view name) {
  std::string all;
  for (const auto& [key, value] : response.headers) {
    if (key == name) all.append(all.empty() ? "" : ", ").append(value);
  }
  return all;
}

json::value body_of(const net::HttpResponse& response) {
  try {
    return parse_json(response.body);
  } catch (const BadInput&) {
    return nullptr;
  }
}

net::Task<net::HttpResponse> fetch(net::HttpClient& client, net::HttpRequest request, const Environment& environment,
                                   std::stop_token stop) {
  for (int redirects = 0;; ++redirects) {
    net::HttpResponse response = co_await client.send(request, environment, stop);
    const std::string location = header_of(response, "location");
    const bool keeps_method = response.status == 307 || response.status == 308 || request.method == "GET";
    if (response.status / 100 != 3 || location.empty() || !keeps_method || redirects == 4) co_return response;
    request.url = resolved_within(request.url, location);
  }
}

}  // namespace tenon::mcp
