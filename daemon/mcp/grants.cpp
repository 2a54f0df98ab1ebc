#include "daemon/mcp/grants.hpp"

#include <fmt/format.h>

#include "daemon/log.hpp"
#include "daemon/models/key_programs.hpp"
#include "daemon/models/logins.hpp"
#include "protocol/types/text.hpp"

namespace tenon::mcp {
namespace {

using net::Task;

// An address may hold a key, and the name is shown in the keyring.
std::string credential_name(const Launch& launch) {
  return fmt::format("{}{} {}", storage::mcp_credential, Url(launch.url).origin, fingerprint(launch.url));
}

// Blocks.
Grant read_grant(const Home& home, const Launch& launch) {
  const auto stored = storage::read_credentials(home).extract(credential_name(launch));
  if (!stored) return {};
  const storage::Credential& credential = stored.mapped();
  return from_json<Grant>(
      parse_json(credential.key ? *credential.key
                                : models::keyring_lookup(credential.keyring.value_or("")).run(launch.plain, {})));
}

}  // namespace

void Grants::Entry::hold(Grant next) {
  if (secrets.size() > 30) secrets.erase(secrets.begin(), secrets.begin() + 3);
  secrets.insert(secrets.end(), {next.access_token, next.refresh_token, next.client_secret});
  grant = std::move(next);
}

Task<Grants::Held> Grants::take(const Launch& launch) {
  Entry& entry = entries_[launch.url];
  while (entry.is_busy) co_await bell_.wait([&] { return !entry.is_busy; }, net::Deadline::max(), {});
  entry.is_busy = true;
  Held held(&entry, [this](Entry* done) {
    done->is_busy = false;
    bell_.ring();
  });
  try {
    if (!entry.grant) entry.hold(co_await net::offload([&] { return read_grant(home_, launch); }));
  } catch (const Error& error) {
    log::warn("cannot read the sign-in of the MCP server {}: {}", launch.name, error.what());
  }
  co_return held;
}

Task<bool> Grants::store(const Launch& launch, Entry& entry, std::optional<Grant> grant) {
  entry.hold(grant.value_or(Grant{}));
  std::optional<storage::Credential> credential;
  if (grant) credential = {.address = grant->issuer, .key = serialize(to_json(*grant))};
  co_return co_await net::offload([&] {
    method::KeyChange change;
    return models::Logins{home_, launch.plain}.keep(credential_name(launch), credential, change);
  });
}

Task<Grant> Grants::find(const Launch& launch) {
  const Held entry = co_await take(launch);
  co_return entry->grant.value_or(Grant{});
}

Task<bool> Grants::keep(const Launch& launch, std::optional<Grant> grant) {
  const Held entry = co_await take(launch);
  entry->challenge.clear();
  co_return co_await store(launch, *entry, std::move(grant));
}

Task<std::string> Grants::token(const Launch& launch) {
  Grant grant = co_await find(launch);
  const std::int64_t now = std::time(nullptr);
  try {
    if (grant.expires != 0 && grant.expires < now + 30 && co_await renew(launch, grant.access_token))
      grant = co_await find(launch);
  } catch (const Error&) {
    if (grant.expires < now) throw;
  }
  co_return grant.access_token;
}

Task<bool> Grants::renew(const Launch& launch, std::string refused) {
  const Held entry = co_await take(launch);
  Grant grant = entry->grant.value_or(Grant{});
  if (grant.access_token != refused) co_return !grant.access_token.empty();
  if (grant.refresh_token.empty()) co_return false;
  const Form form{{"grant_type", "refresh_token"}, {"refresh_token", grant.refresh_token}};
  try {
    grant = co_await redeem(launch, grant, form);
  } catch (const BadInput&) {
    grant.refresh_token.clear();
  }
  co_await store(launch, *entry, grant);
  co_return !grant.refresh_token.empty();
}

Task<Grant> Grants::redeem(const Launch& launch, Grant grant, Form form) {
  net::HttpRequest request{"POST", grant.token_endpoint};
  request.headers = {{"Content-Type", "application/x-www-form-urlencoded"}, {"Accept", "application/json"}};
  form.emplace_back("resource", grant.resource);
  if (grant.method == "client_secret_basic") {
    request.headers.emplace_back("Authorization",
                                 "Basic " + to_base64(escaped(grant.client_id) + ':' + escaped(grant.client_secret)));
  } else {
    form.emplace_back("client_id", grant.client_id);
    if (grant.method == "client_secret_post") form.emplace_back("client_secret", grant.client_secret);
  }
  const std::string body = encoded(form);
  request.body = {body};
  // Nothing interrupts it, as the answer may hold the only good refresh token.
  const net::HttpResponse response = co_await fetch(http, std::move(request), launch.plain, {});
  const json::value answer = body_of(response);
  const Peek peek(answer);
  if (!response.ok() || peek["access_token"].text().empty()) {
    const std::string why = fmt::format("{} gave no token (HTTP {} {})", Url(grant.token_endpoint).origin,
                                        response.status, summary(peek["error"].text(), 60));
    if (peek["error"] && response.status < 429) throw BadInput(why);
    throw Error(why);
  }
  grant.access_token = peek["access_token"].text();
  if (!peek["refresh_token"].text().empty()) grant.refresh_token = peek["refresh_token"].text();
  const std::int64_t seconds = std::min<std::int64_t>(peek["expires_in"].integer(), INT32_MAX);
  grant.expires = seconds > 0 ? std::time(nullptr) + seconds : 0;
  co_return grant;
}

}  // namespace tenon::mcp
