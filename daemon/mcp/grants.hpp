#pragma once

#include "daemon/mcp/web.hpp"
#include "protocol/net/bell.hpp"

namespace tenon::mcp {

// What one issuer has granted for one server. None of it goes to another of either.
struct Grant {
  std::string issuer;
  std::string token_endpoint;
  std::string resource;
  std::string scope;
  std::string client_id;
  std::string client_secret;
  std::string method;  // How the client proves itself.
  std::string access_token;
  std::string refresh_token;
  std::int64_t expires = 0;  // In seconds since 1970, if it is known.
};
BOOST_DESCRIBE_STRUCT(Grant, (),
                      (issuer, token_endpoint, resource, scope, client_id, client_secret, method, access_token,
                       refresh_token, expires))

// The sign-ins, by their server's address. They are stored with the providers' keys.
class Grants {
 public:
  Grants(const Home& home, net::HttpClient& http) : http(http), home_(home) {}

  net::Task<Grant> find(const Launch& launch);  // Empty if there is none.
  // Nothing removes it. True if there was one.
  net::Task<bool> keep(const Launch& launch, std::optional<Grant> grant);

  // Empty if there is none. One that is about to lapse is renewed first.
  net::Task<std::string> token(const Launch& launch);
  // True if there is now another token than this one.
  net::Task<bool> renew(const Launch& launch, std::string refused);

  // Asks the issuer for tokens. Throws BadInput if it refuses, or else Error.
  net::Task<Grant> redeem(const Launch& launch, Grant grant, Form form);

  // The latest that this daemon has held for the server.
  std::vector<std::string> secrets(const Launch& launch) { return entries_[launch.url].secrets; }

  // The server's last refusal, which says what the next sign-in must ask for.
  std::string& challenge(const Launch& launch) { return entries_[launch.url].challenge; }

  net::HttpClient& http;

 private:
  struct Entry {
    std::optional<Grant> grant;  // Once it is loaded.
    bool is_busy = false;        // A refresh token is good for one use, so one renews at a time.
    std::vector<std::string> secrets;
    std::string challenge;

    void hold(Grant next);
  };
  using Held = std::shared_ptr<Entry>;

  net::Task<Held> take(const Launch& launch);
  net::Task<bool> store(const Launch& launch, Entry& entry, std::optional<Grant> grant);

  const Home& home_;
  std::map<std::string, Entry> entries_;
  net::Bell bell_;
};

}  // namespace tenon::mcp
