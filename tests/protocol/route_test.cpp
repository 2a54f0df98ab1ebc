#include "protocol/net/route.hpp"

#include <gmock/gmock.h>

#include "protocol/types/error.hpp"
#include "protocol/types/home.hpp"

namespace tenon::net {
namespace {

// Routes are only worked out here: nothing is sent.
std::string proxy_of(std::string_view url, const Environment& environment) {
  const auto proxy = destination_of(url, environment).route.proxy;
  return proxy ? proxy->authority : "direct";
}

TEST(Route, SplitsAUrl) {
  const auto [route, target] = destination_of("https://API.example/v1/m?alt=sse", {});
  EXPECT_EQ(route.server, (Address{true, "api.example", "443", "API.example"}));
  EXPECT_EQ(target, "/v1/m?alt=sse");
  EXPECT_EQ(destination_of("http://[::1]:8080", {}).route.server.host, "::1");
  EXPECT_THROW(destination_of("api.example/v1", {}), Error);
  EXPECT_THROW(destination_of("http://a.example/\r\nX: y", {}), Error);
}

TEST(P44_Proxies, FollowTheScheme) {
  const Environment environment{{"HTTPS_PROXY", "secure.example:3128"}, {"http_proxy", "http://plain.example:80"}};
  EXPECT_EQ(proxy_of("https://api.example", environment), "secure.example:3128");
  EXPECT_EQ(proxy_of("http://api.example", environment), "plain.example:80");
}

TEST(P44_Proxies, LoopbackIsReachedDirectly) {
  for (const char* url : {"http://localhost:1", "http://127.0.0.9:1", "https://[::1]:1"}) {
    EXPECT_EQ(proxy_of(url, {{"ALL_PROXY", "p.example:1"}}), "direct") << url;
  }
}

TEST(P44_Proxies, NoProxyIsObeyed) {
  const Environment environment{{"ALL_PROXY", "p.example:1"},
                                {"NO_PROXY", "Corp.example, .lab.example,*.x.example,192.0.2.0/24,one.example:8443"}};
  for (const char* url : {"https://corp.example", "https://a.corp.example", "http://lab.example", "http://a.x.example",
                          "http://192.0.2.7", "https://one.example:8443"}) {
    EXPECT_EQ(proxy_of(url, environment), "direct") << url;
  }
  for (const char* url : {"https://notcorp.example", "http://198.51.100.7", "https://one.example"}) {
    EXPECT_EQ(proxy_of(url, environment), "p.example:1") << url;
  }
}

TEST(P44_Proxies, AnUnusableProxyIsNotBypassed) {
  EXPECT_THAT([] { proxy_of("https://api.example", {{"HTTPS_PROXY", "socks5://p.example:1"}}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("HTTPS_PROXY")));
}

TEST(Home, FollowsXdgAndGivesTheDaemonTheSameFiles) {
  const Home home({{"HOME", "/h"}, {"XDG_DATA_HOME", "/d"}, {"XDG_CONFIG_HOME", "relative"}, {"SECRET", "s"}});
  EXPECT_EQ(home.config_file(), "/h/.config/tenon/config.json");
  EXPECT_EQ(home.store(), "/d/tenon/tenon.db");
  EXPECT_EQ(Home(home.variables).log_file(), "/h/.local/state/tenon/tenond.log");
  EXPECT_FALSE(home.variables.contains("SECRET"));
  EXPECT_THROW(Home(Environment{}), Error);
}

}  // namespace
}  // namespace tenon::net
