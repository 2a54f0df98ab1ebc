#include "daemon/web/door.hpp"

#include <algorithm>

#include <openssl/crypto.h>

#include "daemon/log.hpp"
#include "protocol/types/text.hpp"

namespace tenon::web {
namespace {

constexpr std::size_t max_page_file = std::size_t{32} << 20;

constexpr std::string_view content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "font-src 'self'; connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'";

// A tunnel may have a port of its own.
std::string_view without_port(std::string_view host) {
  const std::size_t digits = host.find_last_not_of("0123456789");
  return digits != std::string_view::npos && host[digits] == ':' ? host.substr(0, digits) : host;
}

bool has_token(std::string_view target, std::string_view token) {
  const std::string start = "/" + std::string(token) + "/";
  return is_same_secret(target.substr(0, start.size()), start);
}

net::Served answer(unsigned status, std::string type, std::string body) {
  return {status,
          {{"Content-Type", std::move(type)},
           {"Content-Security-Policy", std::string(content_policy)},
           {"Referrer-Policy", "no-referrer"},
           {"X-Content-Type-Options", "nosniff"},
           {"Cross-Origin-Resource-Policy", "same-origin"},
           {"Cross-Origin-Opener-Policy", "same-origin"},
           {"Cache-Control", "no-store"}},
          std::move(body)};
}

}  // namespace

bool is_same_secret(std::string_view given, std::string_view secret) {
  return given.size() == secret.size() && CRYPTO_memcmp(given.data(), secret.data(), secret.size()) == 0;
}

void log_refusal(std::string_view why) {
  // Any web site can make a browser ask in a loop, which must not push all else out of the log.
  static std::map<std::string, std::chrono::steady_clock::time_point> silent_until;
  auto& until = silent_until[std::string(why)];
  if (const auto now = std::chrono::steady_clock::now(); now >= until) {
    until = now + std::chrono::seconds(10);
    log::warn("refused a web request with {}", why);
  }
}

std::optional<std::string_view> foreignness(const net::Visit& visit, const std::vector<std::string>& hosts) {
  const std::string host = lowercase(without_port(visit.host));
  const auto names_it = [&](const std::string& name) { return lowercase(without_port(name)) == host; };
  if (host != "127.0.0.1" && host != "localhost" && host != "[::1]" && std::ranges::none_of(hosts, names_it))
    return "a foreign Host";
  if (visit.origin && *visit.origin != "http://" + visit.host) return "a foreign Origin";
  return std::nullopt;
}

std::optional<std::string_view> objection(const net::Visit& visit, std::string_view token) {
  if (const auto why = foreignness(visit, {})) return why;
  if (!has_token(visit.target, token)) return "a wrong or missing token";
  if (visit.method != "GET") return "a method other than GET";
  return std::nullopt;
}

std::string_view resource_of(std::string_view target) {
  target = target.substr(0, target.find('?'));
  target.remove_prefix(target.find('/', 1) + 1);
  return target.empty() ? "index.html" : target;
}

net::Served page_file(const fs::path& folder, std::string_view resource) {
  static const std::map<std::string, std::string> types{{".html", "text/html; charset=utf-8"},
                                                        {".js", "text/javascript; charset=utf-8"},
                                                        {".css", "text/css; charset=utf-8"},
                                                        {".svg", "image/svg+xml"},
                                                        {".png", "image/png"},
                                                        {".woff2", "font/woff2"},
                                                        {".webmanifest", "application/manifest+json"}};
  const auto type = types.find(fs::path(resource).extension());
  if (type != types.end() && !resource.starts_with('/') && resource.find("..") == std::string_view::npos) {
    if (auto bytes = read_file(folder / resource, max_page_file)) return answer(200, type->second, std::move(*bytes));
  }
  return plain_answer(404, "There is no such page.");
}

net::Served plain_answer(unsigned status, std::string_view text) {
  return answer(status, "text/plain; charset=utf-8", std::string(text) + '\n');
}

}  // namespace tenon::web
