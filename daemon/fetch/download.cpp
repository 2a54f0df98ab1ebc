#include "daemon/fetch/download.hpp"

#include <set>

#include <fmt/format.h>

#include "daemon/agent/call_host.hpp"
#include "daemon/fetch/body.hpp"
#include "daemon/fetch/exchange.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/net/blocking.hpp"
#include "protocol/net/reach.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::fetch {
namespace {

constexpr int max_redirects = 10;

bool is_open(std::string_view host) { return net::reach_of(host) == net::Reach::open; }

// As a rule would name it.
std::string in_usual_form(std::string address) {
  if (constexpr std::string_view mapped = "::ffff:"; address.starts_with(mapped) && address.find('.') != npos)
    address.erase(0, mapped.size());
  if (address == "::") return "::1";
  return address == "0.0.0.0" ? "127.0.0.1" : address;
}

// No name does. Browsers and proxies read such a host as an IPv4 address, in more forms than the system does.
bool ends_in_number(std::string_view host) {
  host = host.substr(0, host.find_last_not_of('.') + 1);
  const std::string_view last = host.substr(host.rfind('.') + 1);
  return last.starts_with("0x") ? holds_only(last.substr(2), "0123456789abcdef") : holds_only(last, "0123456789");
}

// What one call may reach.
class Approvals {
 public:
  Approvals(const Url& first, tools::Context& context) : context_(context), approved_{first.host} {}

  void follow(const Url& from, const Url& to) {
    const bool is_twin = is_open(to.host) && (to.host == "www." + from.host || from.host == "www." + to.host);
    tools::Intent intent = intent_to_fetch(to);
    intent.title += fmt::format(" (redirected from {})", from.host);
    authorize(std::move(intent), serialize(json::object{{"url", to.text}}), is_twin);
  }

  // The name is looked up once, so what is judged here is what will be connected to. A proxy looks names up itself.
  std::vector<std::string> addresses_for(const Url& url, const Environment& environment) {
    const net::Route route = net::destination_of(url.text, environment).route;
    if (url.host == "localhost" || url.host.ends_with(".localhost")) {
      connect(url, "127.0.0.1", true);
      return {"127.0.0.1", "::1"};
    }
    std::vector<std::string> addresses = addresses_to_use(net::wait_for(net::addresses_of(route, context_.stop)));
    if (addresses.empty() && ends_in_number(url.host))
      throw Error(fmt::format("{} is neither a name nor an address in a usual form", url.host));
    if (!addresses.empty() && !is_open(addresses[0])) connect(url, addresses[0], false);
    return addresses;
  }

 private:
  void connect(const Url& url, const std::string& address, bool is_covered) {
    if (approved_.contains(address)) return;
    tools::Intent intent = intent_to_fetch(url);
    intent.title += " from " + address;
    intent.domain = address;
    authorize(std::move(intent), std::nullopt, is_covered);
  }

  void authorize(tools::Intent intent, std::optional<std::string> arguments, bool is_covered) {
    const std::string host = intent.domain.value_or("");
    agent::CallHost::of(context_).authorize(
        {std::move(intent), std::move(arguments), is_covered || approved_.contains(host)}, context_);
    approved_.insert(host);
  }

  tools::Context& context_;
  std::set<std::string> approved_;
};

}  // namespace

tools::Intent intent_to_fetch(const Url& url) {
  return {.kind = ToolKind::fetch, .title = "Fetch " + summary(url.text, 300), .domain = url.host};
}

std::vector<std::string> addresses_to_use(std::vector<std::string> found) {
  std::ranges::transform(found, found.begin(), in_usual_form);
  if (std::ranges::any_of(found, is_open)) {
    std::erase_if(found, std::not_fn(is_open));
    return found;
  }
  // A server on a machine with both kinds often listens on IPv4 alone.
  const auto ipv4 = std::ranges::find_if(found, [](const std::string& each) { return each.find(':') == npos; });
  if (ipv4 != found.end()) return {*ipv4};
  found.resize(std::min<std::size_t>(found.size(), 1));
  return found;
}

Download download(net::HttpClient& http, Url url, std::string_view accept, tools::Context& context) {
  const auto origin = session::on_loop([&] { return agent::CallHost::of(context).session.origin; });
  Approvals approvals(url, context);
  for (int redirects = 0; redirects <= max_redirects; ++redirects) {
    const net::HttpRequest request{.url = url.text,
                                   .headers = {{"Accept", std::string(accept)}},
                                   .addresses = approvals.addresses_for(url, origin->environment)};
    net::HttpResponse response = exchange(http, request, origin->environment, context.stop);
    const std::string location = header_of(response, "location");
    if (response.status / 100 != 3 || location.empty())
      return {std::move(url), response.status, header_of(response, "content-type"), std::move(response.body)};

    const std::string target = resolve_link(url.text, location).value_or("");
    if (!lowercase(target).starts_with("http://") && !lowercase(target).starts_with("https://"))
      throw Error(fmt::format("it redirects to \"{}\", which is no http:// or https:// URL", summary(location, 100)));
    Url next = parse_url(target);
    if (next.fragment.empty()) next.fragment = url.fragment;
    approvals.follow(url, next);
    url = std::move(next);
  }
  throw Error(fmt::format("it redirects more than {} times", max_redirects));
}

}  // namespace tenon::fetch
