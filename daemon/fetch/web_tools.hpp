// The tools fetch and web_search.
#pragma once

namespace tenon::models {
class Models;
}
namespace tenon::net {
class HttpClient;
}

namespace tenon::fetch {

// Before any other thread uses the toolbox.
void add_fetch(net::HttpClient& http);
void add_web_search(net::HttpClient& http, models::Models& models);

}  // namespace tenon::fetch
