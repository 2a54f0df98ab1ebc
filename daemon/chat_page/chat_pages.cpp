#include "daemon/chat_page/chat_pages.hpp"

#include <fmt/format.h>

#include "daemon/chat_page/errand.hpp"
#include "protocol/net/awaited.hpp"
#include "protocol/net/bell.hpp"
#include "protocol/types/text.hpp"
#include "providers/courier.hpp"

namespace tenon::chat_page {

// A site has one window, at which sessions take turns.
struct ChatPages::Desk {
  Window window;
  bool is_taken = false;
  net::Bell freed;
};

namespace {

constexpr std::string_view provider_name = "browser";

Site site_named(const Home& home, std::string_view name) {
  name = trim(name);
  return load_site(home, std::string(name.substr(std::min(provider_name.size() + 1, name.size()))));
}

fs::path profile_of(const Home& home, const Site& site) { return home.data / "chat-pages" / site.name; }

event::Confirmation hand_over(const Site& site, Obstacle obstacle) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> words{{
      {"wants you to sign in", "Sign in in its window"},
      {"shows a challenge", "Answer it yourself in its window"},
      {"says that you have reached a limit", "Its window says for how long. Wait for that"},
  }};
  const auto& [what, remedy] = words.at(static_cast<std::size_t>(obstacle));
  return {fmt::format("browser/{} {}", site.name, what),
          site.headless ? fmt::format("It has no window: remove \"headless\" from {}, and run `tenon daemon stop`",
                                      site.file.native())
                        : std::string(remedy),
          "Go on"};
}

class PageCourier final : public providers::Courier {
 public:
  PageCourier(std::shared_ptr<ChatPages::Desk> desk, Site site, browser::Launch launch, const models::Caller& caller)
      : desk_(std::move(desk)),
        site_(std::move(site)),
        launch_(std::move(launch)),
        notify_(caller.notify),
        confirm_(caller.confirm) {}

  net::Task<> carry(std::string body, OnEvent on_event, std::stop_token stop) const override {
    if (desk_->is_taken)
      notify_(fmt::format("Waiting for the window of browser/{}, which another session is using.", site_.name));
    co_await desk_->freed.wait([this] { return !desk_->is_taken; }, net::Deadline::max(), stop);
    desk_->is_taken = true;
    const std::unique_ptr<ChatPages::Desk, void (*)(ChatPages::Desk*)> seat(desk_.get(), [](ChatPages::Desk* desk) {
      desk->is_taken = false;
      desk->freed.ring();
    });
    if (std::error_code error; !fs::exists(launch_.profile, error)) {
      notify_(fmt::format(
          "tenon will type into {} for you. A site's terms may forbid that, and it may close an account for it.",
          site_.url));
    }

    const auto tell = [&](const providers::PageEvent& event) {
      net::Awaited(net::post, [&] { on_event(serialize(to_json(event))); }).get();
    };
    Errand errand(desk_->window, site_, launch_, from_json<providers::PageRequest>(parse_json(body)), tell, stop);
    while (const std::optional<Obstacle> obstacle = co_await net::offload([&] { return errand.advance(); })) {
      const event::Confirmation words = hand_over(site_, *obstacle);
      event::Confirmation question = words;
      question.details += ", then go on here. Until then tenon leaves the page alone.";
      if (!confirm_ || !co_await confirm_(std::move(question)))
        throw Error(fmt::format("{}. {}, then try again.", words.title, words.details));
    }
  }

 private:
  std::shared_ptr<ChatPages::Desk> desk_;
  Site site_;
  browser::Launch launch_;
  decltype(models::Caller::notify) notify_;
  decltype(models::Caller::confirm) confirm_;
};

}  // namespace

bool is_chat_page(std::string_view name) { return trim(name).substr(0, trim(name).find('/')) == provider_name; }

providers::Model ChatPages::resolve(std::string_view name, const models::Caller& caller) {
  Site site = site_named(home_, name);
  const config::Browser settings = caller.config.browser.value_or(config::Browser{});
  browser::Launch launch{.program = settings.program.value_or(""),
                         .profile = profile_of(home_, site),
                         .visible = !site.headless,
                         .arguments = settings.arguments,
                         .environment = caller.environment,
                         .project = caller.project};

  std::shared_ptr<Desk>& desk = desks_[site.name];
  if (!desk) desk = std::make_shared<Desk>();
  providers::Model model{.provider = std::string(provider_name),
                         .id = site.name,
                         .format = &providers::page_format,
                         .base_url = site.url,
                         .context = site.context,
                         .max_output = std::min<std::int64_t>(site.context / 4, 8'192),
                         .prices = providers::Prices{},
                         .tools = providers::ToolMode::xml,
                         .efforts = 0};
  model.courier = std::make_shared<PageCourier>(desk, std::move(site), std::move(launch), caller);
  return model;
}

std::string ChatPages::checked_name(std::string_view name) const {
  return fmt::format("{}/{}", provider_name, site_named(home_, name).name);
}

bool ChatPages::has(std::string_view name) const {
  return std::ranges::count(site_names(home_), name.substr(name.find('/') + 1)) > 0;
}

void ChatPages::list(bool all, std::string_view usual, method::ListModels::Result& result) const {
  for (const std::string& id : site_names(home_)) {
    try {
      const Site site = load_site(home_, id);
      const std::string name = fmt::format("{}/{}", provider_name, id);
      if (std::error_code error;
          !all && !site.is_edited && name != usual && !fs::exists(profile_of(home_, site), error))
        continue;
      result.models.push_back({.name = name,
                               .context = site.context,
                               .input_price = 0,
                               .output_price = 0,
                               .abilities = {"tools"},
                               .is_default = name == usual,
                               .note = site.is_built_in ? "untried against the real site" : "your own site file"});
    } catch (const Error& error) {
      result.problems.emplace_back(error.what());
    }
  }
}

}  // namespace tenon::chat_page
