#include "daemon/mcp/sign_in.hpp"

#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "protocol/net/http_server.hpp"
#include "protocol/types/text.hpp"
#include "tools/mcp/headers.hpp"

namespace tenon::mcp {
namespace {

using namespace std::chrono_literals;
using net::Task;
using Query = std::map<std::string, std::string>;
using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

std::string url_safe(const Digest& bytes) {
  std::string text = to_base64({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::string unguessable() {
  Digest bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw Error("the system has no randomness to give");
  return url_safe(bytes);
}

std::string challenge_for(std::string_view verifier) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(verifier.data()), verifier.size(), digest.data());
  return url_safe(digest);
}

bool offers(Peek list, std::string_view item) { return std::ranges::count(list.items(), json::value(item)) > 0; }

// Where the browser comes back to.
struct Landing {
  const std::string state = unguessable();
  std::optional<Query> query;
  net::Bell bell;
};

Task<net::Served> land(std::shared_ptr<Landing> landing, net::Visit visit) {
  Query query = query_of(visit.target);
  net::Served page{200, {{"Content-Type", "text/plain"}, {"Cache-Control", "no-store"}}};
  if (query["state"] != landing->state || landing->query) {
    page.status = 400;
    page.body = "This is not the sign-in that tenon is waiting for.\n";
    co_return page;
  }
  page.body = "You can close this page, and go back to tenon.\n";
  landing->query = std::move(query);
  landing->bell.ring();
  co_return page;
}

// What the refusal names, or else all that the server has, and always what was granted before.
std::string scope_for(const Launch& launch, const Authority& authority, const std::string& challenge,
                      const Grant& former) {
  const std::string named = tools::mcp::challenge_part(challenge, "scope");
  const std::string_view pinned = Peek(launch.oauth)["scopes"].text();
  const bool knows = !named.empty() || !former.scope.empty();
  std::istringstream words(!pinned.empty() ? std::string(pinned)
                           : knows         ? former.scope + ' ' + named
                                           : authority.scope);
  std::set<std::string> scopes{std::istream_iterator<std::string>(words), {}};
  if (!scopes.empty() && offers(Peek(authority.issuer)["scopes_supported"], "offline_access"))
    scopes.emplace("offline_access");
  return fmt::to_string(fmt::join(scopes, " "));
}

std::string method_for(const Grant& grant, Peek issuer) {
  const Peek methods = issuer["token_endpoint_auth_methods_supported"];
  if (grant.client_secret.empty()) return "none";
  if (!methods || offers(methods, "client_secret_basic")) return "client_secret_basic";
  return offers(methods, "client_secret_post") ? "client_secret_post" : "none";
}

// A new client for each sign-in, as the port that it comes back to is new too.
Task<> register_client(net::HttpClient& http, const Launch& launch, Peek issuer, const std::string& redirect,
                       Grant& grant, std::stop_token stop) {
  if (!issuer["registration_endpoint"])
    throw Error("its issuer registers no clients by itself. Make one there, and set oauth.clientId");
  const Peek methods = issuer["token_endpoint_auth_methods_supported"];
  const std::string wanted = !methods || offers(methods, "none")      ? "none"
                             : offers(methods, "client_secret_basic") ? "client_secret_basic"
                                                                      : "client_secret_post";
  json::object client{{"client_name", "tenon"},
                      {"application_type", "native"},
                      {"redirect_uris", json::array(1, json::value(redirect))},
                      {"grant_types", json::array{"authorization_code", "refresh_token"}},
                      {"response_types", json::array(1, "code")},
                      {"token_endpoint_auth_method", wanted}};
  if (!grant.scope.empty()) client["scope"] = grant.scope;
  const std::string body = serialize(client);
  net::HttpRequest request{"POST", std::string(issuer["registration_endpoint"].text()), {}, {body}};
  request.headers.emplace_back("Content-Type", "application/json");
  const net::HttpResponse response = co_await fetch(http, std::move(request), launch.plain, stop);
  const json::value answer = body_of(response);
  const Peek peek(answer);
  if (!response.ok() || peek["client_id"].text().empty()) {
    throw Error(
        fmt::format("its issuer would not register tenon (HTTP {} {}). Make a client there, and set "
                    "oauth.clientId",
                    response.status, summary(peek["error_description"].text(), 200)));
  }
  grant.client_id = peek["client_id"].text();
  grant.client_secret = peek["client_secret"].text();
  if (!grant.client_secret.empty()) grant.method = peek["token_endpoint_auth_method"].text();
}

// False if the settings name none that this issuer takes.
bool take_set_client(Peek settings, Peek issuer, const Grant& former, Grant& grant) {
  grant.client_id = settings["clientId"].text();
  if (grant.client_id.empty()) {
    if (issuer["client_id_metadata_document_supported"].is_true())
      grant.client_id = settings["clientMetadataUrl"].text();
    return !grant.client_id.empty();
  }
  if (former.client_id == grant.client_id && former.issuer != grant.issuer) {
    throw Error(fmt::format("its oauth.clientId belongs to {}, and it now names {}. If that is right, log out first",
                            former.issuer, grant.issuer));
  }
  grant.client_secret = settings["clientSecret"].text();
  if (grant.client_secret.empty() && former.client_id == grant.client_id) grant.client_secret = former.client_secret;
  return true;
}

std::string code_in(Query query, Peek issuer) {
  if (query.contains("iss") ? query["iss"] != issuer["issuer"].text()
                            : issuer["authorization_response_iss_parameter_supported"].is_true()) {
    throw Error("the answer to the sign-in did not come from its issuer");
  }
  if (query["code"].empty()) {
    throw Error(
        fmt::format("the sign-in was refused: {}", summary(query["error"] + ' ' + query["error_description"], 300)));
  }
  return query["code"];
}

}  // namespace

Task<> sign_in(Grants& grants, const Launch& launch, ShowPage show, std::stop_token stop) {
  const std::string challenge = grants.challenge(launch);
  const Authority authority = co_await find_authority(grants.http, launch, challenge, stop);
  const Peek issuer(authority.issuer);
  const Peek settings(launch.oauth);
  const Grant former = co_await grants.find(launch);
  Grant grant{std::string(issuer["issuer"].text()), std::string(issuer["token_endpoint"].text()), authority.resource};
  grant.scope = scope_for(launch, authority, challenge, former.issuer == grant.issuer ? former : Grant{});

  const auto landing = std::make_shared<Landing>();
  const auto port = static_cast<std::uint16_t>(settings["callbackPort"].integer());
  if (settings["callbackPort"] && settings["callbackPort"].value() != json::value(port))
    throw Error("its oauth.callbackPort must be a number up to 65535, without quotes");
  const net::HttpServer listener(port, std::bind_front(land, landing));
  // A client that was registered for Claude Code has the first form.
  const std::string redirect =
      fmt::format("http://{}:{}/callback", port != 0 ? "localhost" : "127.0.0.1", listener.port());
  if (!take_set_client(settings, issuer, former, grant))
    co_await register_client(grants.http, launch, issuer, redirect, grant, stop);
  if (grant.method.empty()) grant.method = method_for(grant, issuer);

  const std::string verifier = unguessable();
  const std::string_view page = issuer["authorization_endpoint"].text();
  Form form{{"response_type", "code"},
            {"client_id", grant.client_id},
            {"redirect_uri", redirect},
            {"code_challenge", challenge_for(verifier)},
            {"code_challenge_method", "S256"},
            {"state", landing->state},
            {"scope", grant.scope},
            {"resource", grant.resource}};
  co_await show(fmt::format("{}{}{}", page, page.find('?') == npos ? '?' : '&', encoded(form)));
  if (!co_await landing->bell.wait([&] { return landing->query.has_value(); }, net::in(10min), stop))
    throw Error("nobody finished the sign-in in 10 minutes");

  form = {{"grant_type", "authorization_code"},
          {"code", code_in(*landing->query, issuer)},
          {"code_verifier", verifier},
          {"redirect_uri", redirect}};
  grant = co_await grants.redeem(launch, grant, form);
  co_await grants.keep(launch, grant);
}

}  // namespace tenon::mcp
