#include "daemon/images/studio.hpp"

#include <fmt/format.h>

#include "daemon/agent/call_host.hpp"
#include "daemon/images/image_tool.hpp"
#include "daemon/models/models.hpp"
#include "daemon/server/parts.hpp"
#include "protocol/net/blocking.hpp"
#include "protocol/net/route.hpp"
#include "protocol/types/text.hpp"
#include "providers/errors.hpp"
#include "providers/presence.hpp"
#include "tools/toolbox.hpp"

namespace tenon::images {
namespace {

models::Models* all_models = nullptr;

// The session's own provider comes first.
std::string usual_model(const session::Session& session, const config::Config& config, bool transparent) {
  const Environment set_up = all_models->as_set_up(config, session.origin->environment);
  const auto has = [&](std::string_view provider) {
    return providers::presence_of(provider, set_up, config.providers) == providers::Presence::set_up;
  };
  const bool prefers_google = !transparent && session.state().setting("model").starts_with("google/");
  if (has("openai") && !prefers_google) return "openai/gpt-image-2";
  if (has("google")) return "google/gemini-3.1-flash-image";
  throw Error(
      "No image model is set up. The user can give a key of OpenAI's or Google's with `tenon auth login`, or set "
      "image_model.");
}

net::Task<providers::Model> find_model(const agent::CallHost& host, bool transparent, std::stop_token stop) {
  const config::Config& config = host.rules.config;
  const std::shared_ptr<const session::Origin> origin = host.session.origin;
  const models::Caller caller{
      .environment = origin->environment, .config = config, .stop = std::move(stop), .project = host.session.cwd()};
  std::string name = config.image_model ? *config.image_model : usual_model(host.session, config, transparent);
  providers::Model model = co_await all_models->reach(std::move(name), caller);
  host.session.secrets.add({model.key});
  co_return model;
}

net::Task<net::HttpResponse> send(const session::Session& session, const net::HttpRequest& request,
                                  std::stop_token stop) {
  const std::shared_ptr<const session::Origin> origin = session.origin;
  net::HttpClient http;
  co_return co_await http.send(request, origin->environment, std::move(stop));
}

}  // namespace

std::string draw(const providers::ImageWish& wish, const std::string& source, tools::Context& context) {
  const agent::CallHost& host = agent::CallHost::of(context);
  const providers::Model model = net::wait_for(find_model(host, wish.transparent, context.stop));
  const auto [url, headers, body] = providers::image_request(model, wish);
  const std::string title =
      fmt::format("Send {} to {}", source.empty() ? "a prompt" : summary(source, 80), model.name());
  host.authorize({{.kind = ToolKind::fetch, .title = title, .domain = net::destination_of(url, {}).route.server.host}},
                 context);

  const net::HttpRequest request{"POST", url, headers, {body}, model.idle_timeout};
  const net::HttpResponse response = net::wait_for(send(host.session, request, context.stop));
  if (response.ok()) return providers::image_in(response.body);
  throw Error(providers::brief(providers::classify(response.status, response.headers, response.body), model) + '.');
}

}  // namespace tenon::images

void tenon::server::add_image_tool(Router& /*router*/, const Parts& parts) {
  images::all_models = &parts.models;
  tools::add_tool(tools::make_tool<images::ImageTool>(), "", tools::Placing::shelf);
}
