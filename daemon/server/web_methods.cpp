#include "daemon/server/web_methods.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "daemon/log.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/web/door.hpp"
#include "daemon/web/listener.hpp"
#include "protocol/rpc/local_socket.hpp"
#include "protocol/types/text.hpp"

namespace tenon::server {
namespace {

struct Site {
  fs::path pages;
  std::string token;
  std::string cwd;
  std::shared_ptr<const session::Origin> origin;
  WebMethods::Admit admit;
};

net::Served refuse(std::string_view why) {
  web::log_refusal(why);
  return web::plain_answer(403, fmt::format("Refused: {}. Open the address that `tenon web` printed.", why));
}

Fd connect_page(const Site& site) {
  rpc::SocketPair pair;
  Peer& page = site.admit(std::move(pair.ours));
  page.origin = site.origin;
  page.page_folder = site.cwd;
  return std::move(pair.theirs);
}

net::Task<net::Served> answer_visit(Site site, net::Visit visit) {
  if (const auto why = web::objection(visit, site.token)) co_return refuse(*why);
  const std::string resource(web::resource_of(visit.target));
  if (resource != "rpc" || !visit.wants_socket)
    co_return co_await net::offload([pages = site.pages, resource] { return web::page_file(pages, resource); });

  // Other users can read the token in the browser's command line. Root runs the tunnels of WSL and containers.
  const std::optional<uid_t> user = co_await net::offload([visit] { return net::visitor_of(visit); });
  if (!user || (*user != ::geteuid() && *user != 0)) co_return refuse("another user's process");
  co_return net::Served{.lines = connect_page(site)};
}

}  // namespace

WebMethods::WebMethods(Router& router, Admit admit) : admit_(std::move(admit)) {
  router.bind(*this, &WebMethods::serve);
  router.bind(*this, info);
}

void WebMethods::serve(Peer& peer, const method::ServeWeb& params, const Reply& reply) {
  const Site site{fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/tenon/web",
                  params.token.value_or(random_id() + random_id()), existing_folder(params.cwd), peer.origin, admit_};
  if (site.token.size() < 32 || site.token.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw BadInput("token: expected at least 32 hex digits");
  if (!fs::exists(site.pages / "index.html"))
    throw Error(fmt::format("the pages are not in {}; `scripts/run web` builds them", site.pages.string()));

  peer.listener.reset();
  const auto server = std::make_shared<web::Tenancy>(
      params.port, web::Tenant::pages, [site](net::Visit visit) { return answer_visit(site, std::move(visit)); });
  peer.listener = server;
  log::info("serving the web on port {}", server->port());
  reply.ok(to_json(method::ServeWeb::Result{fmt::format("http://127.0.0.1:{}/{}/", server->port(), site.token),
                                            server->port(), site.token}));
}

void WebMethods::info(WebMethods& /*self*/, Peer& peer, const method::WebInfo& /*params*/, const Reply& reply) {
  if (peer.page_folder.empty()) throw BadInput("this connection is not a page's");
  reply.ok(to_json(method::WebInfo::Result{peer.page_folder}));
}

}  // namespace tenon::server
