// Gets a URL for a running call, and takes each host and address on the way through policy.
#pragma once

#include "daemon/fetch/url.hpp"
#include "protocol/types/environment.hpp"
#include "tools/tool.hpp"

namespace tenon::net {
class HttpClient;
}

namespace tenon::fetch {

struct Download {
  Url url;  // After the redirects.
  int status = 0;
  std::string content_type;
  std::string body;  // Unpacked.
};

tools::Intent intent_to_fetch(const Url& url);

// The first host has been approved with the call. Blocks. Throws Error and Cancelled.
Download download(net::HttpClient& http, Url url, std::string_view accept, tools::Context& context);

// Of a name's addresses, those to connect to: all that are on the internet, or else a single one, to be approved.
std::vector<std::string> addresses_to_use(std::vector<std::string> found);

}  // namespace tenon::fetch
