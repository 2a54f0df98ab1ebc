#include "daemon/models/local_models.hpp"

#include <fmt/format.h>

#include "daemon/models/local_server.hpp"
#include "daemon/models/models.hpp"
#include "protocol/types/text.hpp"

namespace tenon::models {

using namespace std::chrono_literals;
using net::Task;

// Leases own it, and so does a timer from the end of the latest.
struct LocalModels::Running {
  LlamaServer server;
  std::optional<json::value> properties;  // Once it has loaded its model.
  std::stop_source timer;
};

namespace {

Task<> hold_for(std::shared_ptr<void> /*held*/, std::chrono::seconds time, std::stop_token stop) {
  try {
    co_await net::sleep(time, std::move(stop));
  } catch (const Cancelled&) {
    co_return;
  }
}

config::Local settings_of(const Caller& caller) { return caller.config.local.value_or(config::Local{}); }

std::string hub_of(const Environment& environment) {
  const std::string given(trim(variable(environment, "HF_ENDPOINT")));
  return given.empty() ? "https://huggingface.co" : given.substr(0, given.find_last_not_of('/') + 1);
}

const LocalOffer& downloadable(const std::string& name) {
  if (const LocalOffer* offer = offer_named(name)) return *offer;
  throw BadInput(fmt::format("{} is a file of your own, which tenon neither downloads nor deletes.", name));
}

OnBytes notices_of_progress(const std::string& name, const Caller& caller) {
  return [&name, &caller, due = std::chrono::steady_clock::time_point()](auto done, auto total) mutable {
    const auto now = std::chrono::steady_clock::now();
    if (now < due && done != total) return;
    due = now + 5s;
    caller.notify(
        fmt::format("Downloading {}: {}{}", name, readable_size(done), total > 0 ? " of " + readable_size(total) : ""));
  };
}

// As any llama.cpp server, with what this one says of itself. The user's providers.local has the last word.
providers::Model served_model(const std::string& id, const LlamaServer& server, Peek properties, const Caller& caller) {
  const auto own = caller.config.providers.find("local");
  providers::ProviderConfig config = own == caller.config.providers.end() ? providers::ProviderConfig{} : own->second;
  providers::ModelConfig& settings = config.models[id];
  const std::int64_t context = properties["default_generation_settings"]["n_ctx"].integer();
  if (!settings.context) settings.context = context > 0 ? context : settings_of(caller).context;
  if (offer_named("local/" + id) != nullptr) {
    if (!settings.abilities) settings.abilities = providers::AbilitiesConfig{.reasoning = true};
    if (!settings.effort) settings.effort = providers::Effort::none;  // On a CPU, thinking takes minutes a step.
  }
  const Peek takes_tools = properties["chat_template_caps"]["supports_tools"];
  if (takes_tools && !takes_tools.is_true() && !config.tools) config.tools = providers::ToolMode::json;
  config.url = server.url();
  config.key = server.key();
  providers::Model model = providers::resolve_model("llama.cpp/" + id, {}, {{"llama.cpp", std::move(config)}});
  model.provider = "local";
  return model;
}

}  // namespace

Task<Ready> LocalModels::resolve(std::string name, const Caller& caller) {
  name = full_local_name(name);
  const std::string id = name.substr(name.find('/') + 1);
  const LocalOffer* offer = offer_named(name);
  const fs::path file = file_of(name, caller);
  if (std::error_code ignored; offer == nullptr && !fs::is_regular_file(file, ignored)) {
    throw Error(fmt::format("There is no file {}. An absolute path is written local//path/model.gguf.", file.native()));
  }
  const std::optional<fs::path> program = find_llama_server(home_, caller.config, caller.environment);
  if (!program) {
    throw Error(
        fmt::format("{} needs llama.cpp, but there is {}. Install it (Homebrew and conda-forge call it "
                    "llama.cpp), or set local.program in config.json.",
                    name, describe_llama_server(home_, caller.config, caller.environment)));
  }
  if (offer != nullptr && !co_await pull_if_agreed(*offer, caller)) {
    throw Error(fmt::format("{} is not downloaded. To get it ({}), run: tenon models pull {}", name,
                            readable_size(offer->size), offer == local_offers().data() ? "local" : name));
  }

  const std::shared_ptr<Running> running = start_or_share(*program, file, caller);
  const std::shared_ptr<void> lease(nullptr, [running, idle = settings_of(caller).idle_seconds](void*) {
    std::exchange(running->timer, {}).request_stop();
    net::spawn(hold_for(running, std::chrono::seconds(idle), running->timer.get_token()));
  });
  if (!running->properties) {
    caller.notify(fmt::format("Loading {}.", name));
    co_await wait_until_loaded(*running, caller);
  }
  co_return Ready{.model = served_model(id, running->server, Peek(*running->properties), caller),
                  .lease = lease,
                  .last_words = [running] { return running->server.last_words(); }};
}

Task<std::optional<std::string>> LocalModels::offer(const Caller& caller) {
  if (!is_local("local", caller.config) || !find_llama_server(home_, caller.config, caller.environment)) {
    co_return std::nullopt;
  }
  for (const LocalOffer& offer : local_offers()) {
    if (offer.is_downloaded(home_)) co_return offer.name();
  }
  if (co_await pull_if_agreed(local_offers().front(), caller)) co_return local_offers().front().name();
  co_return std::nullopt;
}

bool LocalModels::is_at_hand(const std::string& name, const Caller& caller) const {
  try {
    return fs::is_regular_file(file_of(name, caller)) && find_llama_server(home_, caller.config, caller.environment);
  } catch (const std::runtime_error&) {
    return false;
  }
}

std::vector<method::ModelInfo> LocalModels::list(bool all, const std::string& usual, const Caller& caller) const {
  std::vector<method::ModelInfo> models;
  for (const LocalOffer& offer : local_offers()) {
    if (!is_local("local", caller.config) || !(all || offer.is_downloaded(home_))) continue;
    models.push_back({.name = offer.name(),
                      .context = settings_of(caller).context,
                      .input_price = 0,
                      .output_price = 0,
                      .abilities = {"tools", "reasoning"},
                      .is_default = usual == offer.name() || (usual == "local" && &offer == local_offers().data())});
  }
  return models;
}

fs::path LocalModels::file_of(const std::string& name, const Caller& caller) const {
  if (const LocalOffer* offer = offer_named(name)) return offer->path(home_);
  return caller.project / with_home(name.substr(name.find('/') + 1), caller.environment);
}

Task<bool> LocalModels::pull_if_agreed(const LocalOffer& offer, const Caller& caller) {
  if (offer.is_downloaded(home_)) co_return true;
  if (!caller.confirm) co_return false;
  const std::string hub = net::destination_of(hub_of(caller.environment), caller.environment).route.server.authority;
  event::Confirmation question{
      fmt::format("Download {} ({})", offer.name(), readable_size(offer.size)),
      fmt::format("This model runs on your machine, with no account.\nFrom: {}/{}\nLicence: {}\nTo: {}", hub,
                  offer.repository, offer.licence, to_utf8(offer.path(home_))),
      "Download"};
  if (!co_await caller.confirm(std::move(question))) co_return false;
  co_await pull(offer.name(), caller);
  co_return true;
}

Task<> LocalModels::pull(std::string name, const Caller& caller, OnBytes on_bytes) {
  const LocalOffer& offer = downloadable(name);
  name = offer.name();
  // If the other is cancelled, this one goes on from where it stopped.
  if (downloading_.contains(&offer)) caller.notify(fmt::format("Waiting for {}, which is being downloaded.", name));
  while (downloading_.contains(&offer)) co_await net::sleep(100ms, caller.stop);
  if (offer.is_downloaded(home_)) co_return;

  downloading_.insert(&offer);
  const std::shared_ptr<void> turn(nullptr, [&](void*) { downloading_.erase(&offer); });
  if (!on_bytes) on_bytes = notices_of_progress(name, caller);
  std::string url = fmt::format("{}/{}/resolve/main/{}", hub_of(caller.environment), offer.repository, offer.file);
  co_await download_gguf(http_, std::move(url), offer.path(home_), caller.environment, std::move(on_bytes),
                         caller.stop);
}

Task<> LocalModels::remove(std::string name) {
  const LocalOffer& offer = downloadable(name);
  if (downloading_.contains(&offer)) throw Error(offer.name() + " is being downloaded: interrupt that first.");
  const fs::path file = offer.path(home_);
  for (const auto& [command, weak] : servers_) {
    const auto running = weak.lock();
    if (running && std::ranges::count(command, file.native()) > 0) running->timer.request_stop();
  }
  const bool removed = co_await net::offload([&] {
    const bool part = fs::remove(file.native() + ".part");
    return fs::remove(file) || part;
  });
  if (!removed) throw Error(offer.name() + " is not downloaded.");
}

std::shared_ptr<LocalModels::Running> LocalModels::start_or_share(const fs::path& program, const fs::path& file,
                                                                  const Caller& caller) {
  const config::Local settings = settings_of(caller);
  if (settings.context <= 0) throw BadInput("local.context in config.json must be above 0.");
  std::vector<std::string> command{program, "-m", file, "-c", std::to_string(settings.context), "-np", "1", "--jinja"};
  command.insert(command.end(), settings.arguments.begin(), settings.arguments.end());
  if (auto running = servers_[command].lock(); running && running->server.last_words().empty()) return running;

  std::erase_if(servers_, [](const auto& each) { return each.second.expired(); });
  for (const auto& [other, weak] : servers_) weak.lock()->timer.request_stop();  // Idle ones give up their memory.

  Environment environment = caller.environment;
  std::erase_if(environment,
                [&](const auto& each) { return providers::is_key_variable(each.first, caller.config.providers); });
  std::shared_ptr<Running> running(new Running{LlamaServer(command, std::move(environment))});
  servers_[command] = running;
  return running;
}

Task<> LocalModels::wait_until_loaded(Running& running, const Caller& caller) {
  for (;; co_await net::sleep(20ms, caller.stop)) {
    if (const std::string words = running.server.last_words(); !words.empty()) throw Error(words);
    const std::string url = running.server.url();
    if (url.empty()) continue;
    net::HttpRequest request{.url = url + "/health", .headers = {{"Authorization", "Bearer " + running.server.key()}}};
    try {
      const net::HttpResponse health = co_await http_.send(request, caller.environment, caller.stop);
      if (health.status == 503) continue;
      request.url = url + "/props";
      const net::HttpResponse answer = co_await http_.send(request, caller.environment, caller.stop);
      if (!answer.ok()) throw Error(fmt::format("llama-server answered /props with status {}.", answer.status));
      running.properties = parse_json(answer.body);
      co_return;
    } catch (const net::NetworkError&) {
      continue;  // It is dying, and will say why.
    }
  }
}

}  // namespace tenon::models
