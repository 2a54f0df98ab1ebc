#include "daemon/fetch/url.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

#include "protocol/net/reach.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::fetch {
namespace {

namespace urls = boost::urls;

constexpr std::size_t max_url = 8'192;

// Browsers take spaces, brackets and any letter in a URL, and so pages have them.
std::string escaped_url(std::string_view text) {
  text = trim(text);
  const std::size_t slashes = text.find("//");
  const std::size_t path = slashes == text.find('/') && slashes != npos ? text.find_first_of("/?#", slashes + 2) : 0;
  const std::size_t fragment = text.find('#');
  const auto is_hex = [&](std::size_t at) {
    return at < text.size() && std::isxdigit(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string url;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto c = static_cast<unsigned char>(text[at]);
    if (c == '\t' || c == '\n' || c == '\r') continue;
    const bool is_allowed = (c < 0x80 && std::isalnum(c) != 0) || holds("-._~:/?@!$&'()*+,;=", text.substr(at, 1)) ||
                            (c == '%' && is_hex(at + 1) && is_hex(at + 2)) || at == fragment ||
                            ((c == '[' || c == ']') && at < path);
    is_allowed ? url += text[at] : url += fmt::format("%{:02X}", c);
  }
  return url;
}

// Boost's own also decodes escapes such as %2F, which makes it another address.
std::string without_dot_segments(std::string_view path) {
  std::string plain;
  while (!path.empty()) {
    const std::string_view segment = path.substr(0, path.find('/', 1));
    path.remove_prefix(segment.size());
    if (segment == "/..") plain.resize(plain.empty() ? 0 : plain.rfind('/'));
    if (segment != "/.." && segment != "/.") {
      plain += segment;
    } else if (path.empty()) {
      plain += '/';
    }
  }
  return plain;
}

}  // namespace

Url parse_url(std::string_view written) {
  written = trim(without_bom(written));
  if (written.size() > max_url) throw BadInput(fmt::format("a URL may have at most {} bytes", max_url));
  const std::size_t scheme_end = written.find("://");
  if (scheme_end == npos || scheme_end > written.find('/')) {
    Url url = parse_url(fmt::format("https://{}", written));
    if (net::reach_of(url.host) == net::Reach::loopback) url.text.erase(4, 1);
    return url;
  }
  const std::string text = escaped_url(written);
  const auto parsed = urls::parse_uri(text);
  if (!parsed || parsed->encoded_host().empty() ||
      (parsed->scheme_id() != urls::scheme::http && parsed->scheme_id() != urls::scheme::https)) {
    throw BadInput(fmt::format("\"{}\" is not an http:// or https:// URL", summary(written, 100)));
  }
  Url url{text.substr(0, text.find('#')), lowercase(parsed->encoded_host_address()), parsed->fragment()};
  if (!holds_only(url.host, "abcdefghijklmnopqrstuvwxyz0123456789-._:"))
    throw BadInput("a host's name has only ASCII letters, digits, hyphens and dots; write any other in its xn-- form");
  return url;
}

std::optional<std::string> resolve_link(std::string_view base, std::string_view link) {
  std::string text = escaped_url(link);
  const auto to = urls::parse_uri_reference(text);
  if (to && to->has_scheme()) return text;
  const auto from = urls::parse_uri(base);
  if (!to || !from) return std::nullopt;
  const std::string scheme(from->scheme());
  if (to->has_authority()) return scheme + ':' + text;

  std::string path(from->encoded_path().empty() ? "/" : std::string_view(from->encoded_path()));
  const std::string_view given = to->encoded_path();
  if (!given.empty()) path.replace(given.starts_with('/') ? 0 : path.rfind('/') + 1, npos, given);
  if (!path.starts_with('/')) return std::nullopt;
  const bool keeps_query = given.empty() && !to->has_query() && from->has_query();
  return fmt::format("{}://{}{}{}{}", scheme, std::string_view(from->encoded_authority()), without_dot_segments(path),
                     keeps_query ? '?' + std::string(from->encoded_query()) : "", text.substr(given.size()));
}

std::string escaped_value(std::string_view text) { return urls::encode(text, urls::unreserved_chars); }

}  // namespace tenon::fetch
