#include "daemon/browser/browser_tool.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/agent/call_host.hpp"
#include "daemon/agent/commands.hpp"
#include "daemon/agent/gate.hpp"
#include "daemon/browser/actions.hpp"
#include "daemon/browser/visits.hpp"
#include "daemon/fetch/web_data.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/net/reach.hpp"
#include "tools/toolbox.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::browser {
namespace {

constexpr std::size_t largest_snapshot = 20'000;

bool is_one_of(Action action, std::initializer_list<Action> some) { return std::ranges::count(some, action) > 0; }

// Whether it is on the sandbox's loopback or on the machine's shows only when the call runs.
bool is_judged_late(const Place& place) { return net::reach_of(place.host) == net::Reach::loopback; }

// Carries out one call, and says how the page stands after it.
class Report {
 public:
  Report(const BrowserTool& call, tools::Context& context, Visit& visit, Step& step, std::int64_t reply)
      : call_(call),
        visit_(visit),
        step_(step),
        actions_{call, context, step, visit.sight, reply},
        limit_(std::min(context.output_limit * 2 / 3, largest_snapshot)) {}

  ToolResult make() {
    attempt([this] { act(); });
    attempt([this] { describe_page(); });
    if (!step_.refusal.empty()) fail(step_.refusal);
    describe_news();
    if (!actions_.remark.empty()) own_words_.insert(0, actions_.remark + '\n');
    const std::string data = actions_.answer + pages_words_;
    const std::string text = own_words_ + (data.empty() ? "" : fetch::as_web_data(trim(data)));
    ToolResult result = has_failed_ ? ToolResult::failure(std::string(trim(text))) : ToolResult::ok(text);
    if (actions_.picture) result.content.emplace_back(std::move(*actions_.picture));
    return result;
  }

 private:
  void fail(std::string_view why) {
    has_failed_ = true;
    if (own_words_.find(why) == npos) own_words_.append(why) += '\n';
  }

  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const Cancelled&) {
      throw;
    } catch (const BadInput&) {
      throw;
    } catch (const Gone& gone) {
      throw Error(fmt::format("The action was cut short, as {}. The next call opens the page anew.", gone.what()));
    } catch (const InDialog&) {
      return;  // The news have it.
    } catch (const PageError& error) {
      has_failed_ = true;
      pages_words_.append(error.what()) += '\n';
    } catch (const Error& error) {
      fail(error.what());
    }
  }

  // A rule may be newer than the page.
  void require_allowed(const Tab& tab) const {
    const Place place = tab.has_failed ? Place() : place_of(tab.url);
    if (!place.file.empty() || (!place.host.empty() && visit_.access->is_denied(place.host))) step_.clear_way(place);
  }

  void act() {
    const std::string lost_to = std::exchange(visit_.lost_to, "");
    if (!lost_to.empty())
      own_words_ = fmt::format("The pages and their cookies were lost, as {}.\n", lost_to.substr(0, lost_to.find(',')));
    if (!lost_to.empty() && !call_.opens() && !visit_.last_url.empty()) {
      if (!is_one_of(call_.action, {Action::snapshot, Action::reload}))
        fail("The last page was opened anew, and nothing else done.");
      actions_.navigate(visit_.last_url);
    } else {
      if (!is_one_of(call_.action, {Action::navigate, Action::tab, Action::close, Action::allow, Action::console})) {
        const Tab tab = step_.tab();
        require_allowed(tab);
        if (!tab.dialog.empty() && call_.action != Action::dialog) return fail(InDialog().what());
      }
      actions_.act();
    }
    if (!is_one_of(call_.action, {Action::snapshot, Action::screenshot, Action::console, Action::allow}) ||
        !lost_to.empty())
      step_.settle(actions_.frame);
  }

  void describe_page() {
    if (is_one_of(call_.action, {Action::console, Action::allow})) return;
    if (step_.with_tabs([](Tabs& all) { return all.open.empty(); })) return;
    if (const Tab tab = step_.tab(); tab.has_failed) {
      const std::string why = visit_.access->why_unreachable(place_of(tab.url));
      return fail(fmt::format("The page could not be loaded{}{}.", why.empty() ? "" : ": ", why));
    } else if (!tab.dialog.empty() || (tab.url == "about:blank" && !step_.refusal.empty())) {
      return;
    }
    const Snapshot& snapshot = visit_.sight.look(step_);
    const Tab tab = step_.tab();
    require_allowed(tab);
    visit_.sight.remember(snapshot, actions_.reply);
    const bool is_whole = is_one_of(call_.action, {Action::navigate, Action::reload, Action::snapshot, Action::tab});
    std::string text = visit_.sight.changes_in(snapshot, is_whole, limit_);
    if (call_.action == Action::snapshot)
      text = excerpt(snapshot.text, std::max(call_.offset.value_or(1), 1), call_.text.value_or(""), limit_);
    pages_words_ += fmt::format("Page: {}{}{}{}\n{}", snapshot.title, snapshot.title.empty() ? "" : " at ",
                                summary(snapshot.address, 300), tab.is_loading ? " (still loading)" : "", text);
  }

  void describe_news() {
    step_.with_tabs([&](Tabs& all) {
      for (const std::string& line : std::exchange(all.news, {})) pages_words_ += line + '\n';
      for (std::size_t n = 0; n < all.open.size(); ++n) {
        const Tab& tab = all.open[n];
        const bool is_current = tab.id == all.current;
        if (all.open.size() > 1)
          pages_words_ += fmt::format("Tab {}{}: {}\n", n + 1, is_current ? " (current)" : "", summary(tab.url, 120));
        if (is_current && !tab.dialog.empty())
          pages_words_ += fmt::format("Waiting for the action dialog: {}\n", tab.dialog);
      }
      const std::string lines =
          call_.action == Action::console ? all.console.take_all(limit_) : all.console.take_problems();
      if (!lines.empty()) {
        pages_words_ += "Console:\n" + lines;
      } else if (!has_failed_ && is_one_of(call_.action, {Action::navigate, Action::reload, Action::console})) {
        pages_words_ += "No errors in the console.\n";
      }
    });
    if (const std::set<std::string> withheld = visit_.access->take_withheld();
        !withheld.empty() && step_.refusal.empty()) {
      pages_words_ +=
          fmt::format("Not loaded without approval, which the action allow asks for: {}\n", fmt::join(withheld, ", "));
    }
  }

  const BrowserTool& call_;
  Visit& visit_;
  Step& step_;
  Actions actions_;
  std::size_t limit_;
  std::string own_words_;
  std::string pages_words_;
  bool has_failed_ = false;
};

net::Task<std::string> close_pages(agent::Invocation command) {
  if (command.argument != "close") throw BadInput("Ask the agent to open a page. `/browser close` closes its pages.");
  const bool had_any = co_await net::offload([id = command.session->id()] { return end_visit(id); });
  co_return had_any ? "Closed this session's pages." : "This session has no pages open.";
}

}  // namespace

bool BrowserTool::acts() const {
  using enum Action;
  return is_one_of(action, {click, double_click, type, select, press, upload, evaluate}) ||
         (action == dialog && accept.value_or(false));
}

tools::Intent BrowserTool::intent() const {
  const std::string subject = action == Action::allow || action == Action::upload
                                  ? fmt::format("{}", fmt::join(values.value_or(std::vector<std::string>()), ", "))
                                  : url->value_or(ref->value_or(""));
  const std::string detail = trim(text.value_or("")).empty() ? "" : ' ' + summary(text.value_or(""), 80);
  tools::Intent intent{
      .title = std::string(trim(fmt::format("Browser: {} {}", name_of(action), summary(subject, 200)))) + detail};
  if (action == Action::upload) intent.paths = values.value_or(std::vector<std::string>());
  if (!opens() || trim(url->value_or("")).empty()) return intent;
  const std::string address = as_url(url->value_or(""));
  const Place place =
      address.empty() ? Place{.file = trim(url->value_or(""))} : place_if_any(address).value_or(Place());
  if (!place.file.empty()) intent.paths = {place.file};
  if (!place.host.empty() && !is_judged_late(place)) intent.domain = place.host;
  return intent;
}

ToolResult BrowserTool::run(tools::Context& context) const {
  const agent::CallHost& host = agent::CallHost::of(context);
  const config::Browser settings = host.rules.config.browser.value_or(config::Browser{});
  const auto [origin, reply] =
      session::on_loop([&] { return std::pair(host.session.origin, host.session.state().replies); });
  const Environment environment = origin ? origin->environment : Environment();

  const std::shared_ptr<Visit> visit = visit_of(host.session.id(), std::chrono::seconds(settings.idle_seconds));
  if (!opens() && !visit->has_begun())
    throw Error("No page is open, or it was closed for being idle. Start with the action navigate.");
  visit->access->renew({host.gate().lasting_policy(), context.runner.sandbox_sockets(), environment,
                        std::ranges::any_of(context.runner.jobs(), &tools::Job::confined)});
  if (opens()) {
    const Place place = place_of(address_in(*this, context.workspace));
    if (!is_judged_late(place)) visit->access->take_approval(place);
  }
  const Launch launch{.program = settings.program.value_or(""),
                      .profile = host.rules.home.data / "pages",
                      .visible = settings.visible,
                      .arguments = settings.arguments,
                      .environment = environment,
                      .project = context.workspace.options().root};
  Step step(
      visit->tabs(launch, context.stop), [&](const tools::Intent& more) { host.authorize({more}, context); },
      context.stop);
  return Report(*this, context, *visit, step, reply).make();
}

void install() {
  tools::add_tool(tools::make_tool<BrowserTool>(), "", tools::Placing::shelf);
  agent::add_command(
      {"browser", "Close the agent's pages, and forget their cookies and approvals", "close", close_pages});
}

}  // namespace tenon::browser
