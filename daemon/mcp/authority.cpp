#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/mcp/sign_in.hpp"
#include "protocol/types/text.hpp"
#include "tools/mcp/headers.hpp"

namespace tenon::mcp {
namespace {

using net::Task;

// Secrets never travel in the clear, and a remote server cannot aim tenon at this machine's own ports.
void check_address(std::string_view address, const Launch& launch) {
  const Url url(address);
  if (url.is_local ? Url(launch.url).is_local : url.is_secure) return;
  throw Error(fmt::format("signing in would use {}, which is {}", url.origin,
                          url.is_local ? "on this machine while the server is not" : "not https"));
}

// Null if none of the addresses has one.
Task<json::value> first_document(net::HttpClient& http, const Launch& launch, std::vector<std::string> addresses,
                                 std::stop_token stop) {
  addresses.erase(std::ranges::unique(addresses).begin(), addresses.end());
  for (const std::string& address : addresses) {
    check_address(address, launch);
    net::HttpRequest request{"GET", address};
    request.headers.emplace_back("Accept", "application/json");
    const net::HttpResponse response = co_await fetch(http, std::move(request), launch.plain, stop);
    if (json::value body = body_of(response); response.ok() && body.is_object()) co_return body;
  }
  co_return nullptr;
}

void check_resource(const std::string& resource, const Url& server) {
  const Url named(resource);
  if (named.origin != server.origin || !(server.path + '/').starts_with(named.path + '/'))
    throw Error(fmt::format("it asks for a sign-in to another server, {}{}", named.origin, named.path));
}

// As the revision 2025-03-26 has it for a server without any metadata.
json::value usual_endpoints(const std::string& origin) {
  return json::object{{"issuer", origin},
                      {"authorization_endpoint", origin + "/authorize"},
                      {"token_endpoint", origin + "/token"},
                      {"registration_endpoint", origin + "/register"},
                      {"code_challenge_methods_supported", json::array(1, "S256")}};
}

std::string_view without_slash(std::string_view text) { return text.substr(0, text.find_last_not_of('/') + 1); }

}  // namespace

Task<Authority> find_authority(net::HttpClient& http, const Launch& launch, std::string challenge,
                               std::stop_token stop) {
  check_address(launch.url, launch);
  const Url server(launch.url);
  const std::string well_known = server.origin + "/.well-known/oauth-protected-resource";
  std::vector<std::string> addresses{well_known + server.path, well_known};
  if (std::string named = tools::mcp::challenge_part(challenge, "resource_metadata"); !named.empty())
    addresses = {std::move(named)};
  const json::value document = co_await first_document(http, launch, addresses, stop);
  const Peek described(document);

  Authority authority{described ? std::string(described["resource"].text()) : server.origin + server.path};
  check_resource(authority.resource, server);
  for (const json::value& scope : described["scopes_supported"].items())
    authority.scope.append(Peek(scope).text()).append(" ");

  const std::string name(described ? described["authorization_servers"][0].text() : server.origin);
  if (name.empty()) throw Error("it names nobody to sign in with");
  const Url issuer(name);
  addresses = {issuer.origin + "/.well-known/oauth-authorization-server" + issuer.path,
               issuer.origin + "/.well-known/openid-configuration" + issuer.path,
               issuer.origin + issuer.path + "/.well-known/openid-configuration"};
  const std::string_view chosen = Peek(launch.oauth)["authServerMetadataUrl"].text();
  if (!chosen.empty()) addresses = {std::string(chosen)};
  authority.issuer = co_await first_document(http, launch, addresses, stop);
  if (authority.issuer.is_null() && !described && !challenge.empty()) authority.issuer = usual_endpoints(server.origin);

  const Peek metadata(authority.issuer);
  if (!metadata) throw Error(fmt::format("{} offers no sign-in", issuer.origin));
  if (chosen.empty() && without_slash(metadata["issuer"].text()) != without_slash(name)) {
    throw Error(fmt::format("its issuer {} claims to be \"{}\"", name, summary(metadata["issuer"].text(), 200)));
  }
  if (std::ranges::count(metadata["code_challenge_methods_supported"].items(), json::value("S256")) == 0)
    throw Error(fmt::format("its issuer {} does not support PKCE, without which a sign-in is not safe", name));
  check_address(metadata["authorization_endpoint"].text(), launch);
  check_address(metadata["token_endpoint"].text(), launch);
  if (metadata["registration_endpoint"]) check_address(metadata["registration_endpoint"].text(), launch);
  co_return authority;
}

}  // namespace tenon::mcp
