#include "daemon/browser/step.hpp"

#include <future>

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::browser {
namespace {

using namespace std::chrono_literals;

constexpr int most_rounds = 8;

bool says_replaced(std::string_view error) {
  return lowercase(error).find("context") != npos || error.find("navigated or closed") != npos ||
         error.find("Session with given id") != npos;
}

// The order overtakes a script that has not begun yet, so it is repeated until the page answers again.
void stop_page(DevTools& devtools, const std::string& session) {
  if (session.empty()) return;
  devtools.send(session, "Page.stopLoading");
  for (const Clock::time_point limit = Clock::now() + 2s; Clock::now() < limit;) {
    devtools.send(session, "Runtime.terminateExecution");
    const auto answer = std::make_shared<std::promise<void>>();
    devtools.send(session, "Runtime.evaluate", {{"expression", "0"}},
                  [answer](const Message&) { answer->set_value(); });
    if (answer->get_future().wait_for(100ms) == std::future_status::ready || !devtools.is_alive()) return;
  }
}

}  // namespace

Step::Step(std::shared_ptr<Tabs> tabs, Access::Authorize authorize, std::stop_token stop)
    : tabs_(std::move(tabs)), authorize_(std::move(authorize)), stop_(std::move(stop)) {
  with_tabs([](Tabs& all) {
    all.is_in_step = true;
    all.times_asked.clear();
    all.last_cause = Clock::now();
  });
}

// What an earlier step has waited for in vain does not hold up the next.
Step::~Step() {
  with_tabs([](Tabs& all) {
    all.is_in_step = false;
    all.awaited.clear();
  });
}

Tab Step::tab() const {
  return with_tabs([](Tabs& all) {
    if (const Tab* current = all.find(all.current)) return *current;
    throw Error("No page is open. Start with the action navigate.");
  });
}

void Step::open_tab() {
  const json::value made =
      call("", "Target.createTarget", {{"url", "about:blank"}, {"browserContextId", tabs_->context}});
  if (!wait([&] { return tabs_->find(Peek(made)["targetId"].text()) != nullptr; }, 5s, false))
    throw Error("No tab could be opened. At most ten can be: close one.");
  call("Runtime.getIsolateId");  // A navigation that overtakes the tab's setup leaves it half made.
}

void Step::close_tab() {
  const std::string id = tab().id;
  call("", "Target.closeTarget", {{"targetId", id}});
  wait([&] { return tabs_->find(id) == nullptr; }, 5s, false);
}

void Step::answer_dialog(bool accept, const std::string& text) {
  with_tabs([](Tabs& all) {
    Tab* current = all.find(all.current);
    if (current == nullptr || std::exchange(current->dialog, "").empty()) throw Error("No dialog is open.");
  });
  call("Page.handleJavaScriptDialog", {{"accept", accept}, {"promptText", text}});
}

// A blank page has the origin of its opener, and a sandboxed one has only its address.
void Step::clear_acting_in(const std::string& frame) const {
  const std::string origin = with_tabs([&](Tabs& all) {
    const auto world = all.page_worlds.find(frame);
    return world == all.page_worlds.end() ? "" : world->second.origin;
  });
  clear_acting(place_if_any(origin).value_or(place_if_any(tab().url).value_or(Place())));
}

bool Step::wait(const std::function<bool()>& is_done, Clock::duration patience, bool needs_page) {
  Clock::time_point deadline = Clock::now() + patience;
  std::unique_lock lock(tabs_->mutex);
  const auto stuck = [&]() -> const Tab* {
    const Tab* current = needs_page ? tabs_->find(tabs_->current) : nullptr;
    return current != nullptr && (current->has_crashed || !current->dialog.empty()) ? current : nullptr;
  };
  while (true) {
    const bool is_woken = tabs_->changed.wait_until(lock, stop_, deadline, [&] {
      return !tabs_->held.empty() || is_done() || !tabs_->why_gone.empty() || stuck() != nullptr;
    });
    if (stop_.stop_requested()) throw Cancelled();
    if (!tabs_->why_gone.empty()) throw Gone(tabs_->why_gone);
    if (tabs_->held.empty()) {
      if (!is_woken || is_done()) return is_woken;
      if (stuck()->has_crashed) throw Gone("the page crashed");
      throw InDialog();
    }
    const Tabs::Navigation navigation = std::move(tabs_->held.back());
    tabs_->held.pop_back();
    const Clock::time_point began = Clock::now();
    lock.unlock();
    decide(navigation);
    lock.lock();
    const Clock::duration taken = Clock::now() - began;
    deadline += taken;
    for (auto& [what, until] : tabs_->awaited) until += taken;
  }
}

void Step::decide(const Tabs::Navigation& navigation) {
  DevTools& devtools = tabs_->devtools;
  try {
    const Place place = place_of(navigation.url);
    clear_way(place);
    if (navigation.sends_form) clear_acting(place);  // As a reload may too.
    devtools.send(navigation.session, "Fetch.continueRequest", {{"requestId", navigation.request}});
  } catch (const std::exception& error) {
    // This reason leaves the tab on its page.
    devtools.send(navigation.session, "Fetch.failRequest",
                  {{"requestId", navigation.request}, {"errorReason", "Aborted"}});
    refusal = error.what();
    with_tabs([&](Tabs& all) {
      const Tab* empty = all.find(navigation.tab);
      if (empty == nullptr || empty->url != "about:blank" || all.open.size() == 1) return;
      all.awaited["close " + empty->id] = Clock::now() + 2s;
      devtools.send("", "Target.closeTarget", {{"targetId", empty->id}});
    });
  }
}

json::value Step::call(const std::string& session, std::string_view method, json::object params) {
  const auto answer = std::make_shared<Message>();
  tabs_->devtools.send(session, method, std::move(params), [answer, all = tabs_](Message message) {
    const std::scoped_lock lock(all->mutex);
    *answer = std::move(message);
    all->changed.notify_all();
  });
  const auto is_detached = [&] { return !session.empty() && !tabs_->has_session(session); };
  try {
    if (!wait([&] { return !answer->whole.is_null() || is_detached(); }, 30s, !session.empty())) {
      stop_page(tabs_->devtools, session);
      throw Error("The page did not answer in 30 seconds, so its script and its loading were stopped.");
    }
  } catch (const Cancelled&) {
    stop_page(tabs_->devtools, session);
    throw;
  }
  const Message message = with_tabs([&](Tabs&) { return std::move(*answer); });
  const std::string error(message["error"]["message"].text());
  if (message.whole.is_null() || says_replaced(error)) throw Replaced();
  if (!error.empty()) throw Error("The browser says: " + error);
  return message["result"].value();
}

void Step::travel(std::string_view method, json::object params) {
  with_tabs([](Tabs& all) { all.awaited["start " + all.current] = Clock::now() + 1s; });
  call(method, std::move(params));
}

void Step::send(std::string_view method, json::object params) {
  tabs_->devtools.send(tab().session, method, std::move(params));
}

void Step::input(std::string_view method, std::vector<json::object> events) {
  const std::string session = tab().session;  // A click may open another.
  for (std::size_t n = 0; n + 1 < events.size(); ++n) tabs_->devtools.send(session, method, std::move(events[n]));
  try {
    call(session, method, std::move(events.back()));
  } catch (const Replaced&) {
    return;  // It closed the tab.
  }
}

World Step::world_of(const std::string& frame, bool of_page) {
  World found;
  const auto& worlds = of_page ? tabs_->page_worlds : tabs_->own_worlds;
  const auto is_there = [&] {
    if (const auto world = worlds.find(frame); world != worlds.end()) found = world->second;
    return !found.session.empty();
  };
  const Tab current = tab();
  if (!of_page && frame == current.id && current.url == "about:blank")  // It was there before the tab was set up.
    call("Page.createIsolatedWorld", {{"frameId", frame}, {"worldName", world_name}});
  if (!wait(is_there, frame == current.id ? 5s : 0s)) throw Replaced();
  return found;
}

json::value outcome_of(const json::value& result) {
  const Peek thrown = Peek(result)["exceptionDetails"];
  if (!thrown) return Peek(result)["result"].value();
  throw PageError(std::string(
      head(thrown["exception"] ? shown_value(thrown["exception"]) : std::string(thrown["text"].text()), 2'000)));
}

json::value Step::evaluate(const World& world, std::string_view expression, json::object options) {
  options["expression"] = expression;
  options["uniqueContextId"] = world.unique_id;
  options["awaitPromise"] = true;
  options["objectGroup"] = "tenon";
  return outcome_of(call(world.session, "Runtime.evaluate", std::move(options)));
}

json::value Step::run(const std::string& frame, std::string_view function, const json::array& arguments) {
  json::value object =
      evaluate(world_of(frame), fmt::format("{}(...{})", function, serialize(arguments)), {{"returnByValue", true}});
  return object.as_object()["value"];
}

void Step::wait_for_awaited() {
  for (const Clock::time_point limit = Clock::now() + 20s;;) {
    const auto [next, held] = with_tabs([](Tabs& all) {
      std::erase_if(all.awaited, [](const auto& each) { return each.second <= Clock::now(); });
      return std::pair(all.awaited, all.held.size());
    });
    if ((next.empty() && held == 0) || Clock::now() > limit) return;
    Clock::time_point soonest = limit;
    for (const auto& [what, until] : next) soonest = std::min(soonest, until);
    wait([this, &before = next] { return tabs_->awaited != before || before.empty(); }, soonest - Clock::now());
  }
}

void Step::settle(const std::string& frame) {
  const Clock::time_point limit = Clock::now() + 5s;
  for (int round = 0; round < most_rounds; ++round) {
    wait_for_awaited();
    const auto [stirs, since] = with_tabs(
        [](Tabs& all) { return std::pair(all.current.empty() ? -1 : all.stirs, Clock::now() - all.last_cause); });
    if (stirs < 0 || (round > 0 && Clock::now() > limit)) return;
    try {
      const bool in_frame =
          with_tabs([&](Tabs& all) { return all.page_worlds.contains(frame) && all.find(frame) == nullptr; });
      // A frame that may run no scripts has nothing to wait for.
      evaluate(world_of(in_frame ? frame : tab().id, true),
               fmt::format("window[Symbol.for('tenon.settle')]?.({})", since / 1ms));
      if (with_tabs([](Tabs& all) { return all.stirs; }) == stirs) return;
    } catch (const Replaced&) {
      continue;
    } catch (const PageError&) {
      return;
    }
  }
}

void Step::pause(Clock::duration time) {
  wait([] { return false; }, time);
}

}  // namespace tenon::browser
