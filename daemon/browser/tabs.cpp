#include "daemon/browser/tabs.hpp"

#include <fmt/format.h>

#include "daemon/browser/access.hpp"
#include "protocol/types/text.hpp"

namespace tenon::browser {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view page_script =
#include "snapshot.js.inc"
#include "touch.js.inc"
    ;
constexpr std::string_view settle_script =
#include "settle.js.inc"
    ;
constexpr std::size_t most_tabs = 10;
constexpr std::size_t most_news = 20;

}  // namespace

Tab* Tabs::find(std::string_view id) {
  const auto found = std::ranges::find(open, id, &Tab::id);
  return found == open.end() ? nullptr : &*found;
}

void Tabs::take(const Message& event) {
  const std::string_view method = event.method();
  const Peek params = event["params"];
  const std::scoped_lock lock(mutex);
  const bool is_ours = sessions_.contains(event.session());
  const auto tab = std::ranges::find(open, event.session(), &Tab::session);
  if (method == browser_gone) {
    why_gone = params["why"].text();
  } else if (method == "Target.attachedToTarget") {
    if (is_ours || params["targetInfo"]["browserContextId"].text() == context) attach(params);
  } else if (method == "Target.detachedFromTarget") {
    detach(params);
  } else if (!is_ours) {
    return;
  } else if (method.starts_with("Runtime.executionContext")) {
    take_world(event);
  } else if (method.starts_with("Fetch.")) {
    take_request(event);
  } else if (method == "Page.fileChooserOpened") {
    chooser = {std::string(event.session()), "", params["backendNodeId"].integer()};
    tell("The page asks for a file, which the action upload gives it.");
  } else if (method == "Page.downloadWillBegin") {
    tell(fmt::format("A download of {} was not made.", summary(params["url"].text(), 200)));
  } else if (tab != open.end() && method == "Page.javascriptDialogOpening") {
    take_dialog(*tab, params);
  } else if (tab != open.end() && method == "Page.javascriptDialogClosed") {
    tab->dialog.clear();
  } else if (tab != open.end() && method.starts_with("Inspector.target")) {
    tab->has_crashed = method == "Inspector.targetCrashed";
  } else {
    take_progress(method, params);
    console.take(method, params);
  }
  changed.notify_all();
}

// It waits to run until it has been set up.
void Tabs::attach(Peek params) {
  const std::string session(params["sessionId"].text()), id(params["targetInfo"]["targetId"].text());
  const std::string_view type = params["targetInfo"]["type"].text();
  const auto send = [&](std::string_view method, json::object with = {}) {
    devtools.send(session, method, std::move(with));
  };
  if (type == "page") {
    awaited.erase("popup");
    if (open.size() >= most_tabs) {
      tell("A new tab was closed, as ten are open.");
      return devtools.send("", "Target.closeTarget", {{"targetId", id}});
    }
    if (!open.empty()) tell("A new tab has opened, and is now the current one.");
    if (params["targetInfo"]["openerId"]) await("start " + id, Clock::now() + 1s);
    open.push_back({id, session});
    current = id;
  }
  sessions_.insert(session);
  if (type == "page" || type == "iframe") {
    send("Page.enable");
    json::array patterns{json::object{{"resourceType", "Document"}}, json::object{{"urlPattern", "file:*"}}};
    send("Fetch.enable", {{"patterns", std::move(patterns)}, {"handleAuthRequests", true}});
    send("Page.addScriptToEvaluateOnNewDocument", {{"source", ""}, {"worldName", world_name}});
    send("Page.addScriptToEvaluateOnNewDocument", {{"source", settle_script}});
    send("Page.setInterceptFileChooserDialog", {{"enabled", true}});
    send("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
  }
  if (type == "page" && !is_visible) {
    send("Emulation.setDeviceMetricsOverride",
         {{"width", 1280}, {"height", 720}, {"deviceScaleFactor", 1}, {"mobile", false}});
  }
  send("Runtime.enable");
  send("Log.enable");
  send("Network.enable", {{"maxTotalBufferSize", 0}, {"maxPostDataSize", 1}});
  send("Network.setCacheDisabled", {{"cacheDisabled", true}});  // Or a file that was just fixed might not be loaded.
  send("Target.setAutoAttach", {{"autoAttach", true}, {"waitForDebuggerOnStart", true}, {"flatten", true}});
  send("Runtime.runIfWaitingForDebugger");
}

void Tabs::detach(Peek params) {
  const std::string session(params["sessionId"].text());
  if (sessions_.erase(session) == 0) return;
  for (auto* worlds : {&own_worlds, &page_worlds})
    std::erase_if(*worlds, [&](const auto& each) { return each.second.session == session; });
  std::erase_if(awaited, [&](const auto& each) { return each.first.ends_with(params["targetId"].text()); });
  std::erase_if(open, [&](const Tab& tab) { return tab.session == session; });
  if (find(current) != nullptr || current.empty()) return;
  current = open.empty() ? "" : open.back().id;
  tell("The tab has closed.");
}

void Tabs::take_world(const Message& event) {
  const Peek made = event["params"]["context"];
  if (!made) {  // One has gone, or all of that session's.
    const std::string_view gone = event["params"]["executionContextUniqueId"].text();
    for (auto* worlds : {&own_worlds, &page_worlds}) {
      std::erase_if(*worlds, [&](const auto& each) {
        return gone.empty() ? each.second.session == event.session() : each.second.unique_id == gone;
      });
    }
  } else if (const bool is_own = made["name"].text() == world_name; is_own || made["auxData"]["isDefault"].is_true()) {
    (is_own ? own_worlds : page_worlds)[std::string(made["auxData"]["frameId"].text())] = {
        std::string(event.session()), std::string(made["uniqueId"].text()), made["id"].integer(),
        std::string(made["origin"].text())};
    if (is_own)
      devtools.send(event.session(), "Runtime.evaluate",
                    {{"expression", page_script}, {"uniqueContextId", made["uniqueId"].text()}, {"silent", true}});
  }
}

// A tab's navigation may ask the user. All else is judged as it stands: a file here, a host at the proxy.
void Tabs::take_request(const Message& event) {
  const Peek params = event["params"];
  const std::string session(event.session()), id(params["requestId"].text()), url(params["request"]["url"].text());
  if (event.method() == "Fetch.authRequired") {
    return devtools.send(session, "Fetch.continueWithAuth",
                         {{"requestId", id}, {"authChallengeResponse", json::object{{"response", "CancelAuth"}}}});
  }
  const std::optional<Place> place = place_if_any(url);
  const Tab* tab = params["resourceType"].text() == "Document" ? find(params["frameId"].text()) : nullptr;
  if (tab != nullptr && (is_in_step || place != place_if_any(tab->url))) {
    std::erase_if(held, [&](const Navigation& earlier) { return earlier.tab == tab->id; });
    held.push_back({session, id, tab->id, url, params["request"]["method"].text() != "GET"});
  } else if (place && (place->file.empty() || access->may_load(place->file))) {
    devtools.send(session, "Fetch.continueRequest", {{"requestId", id}});
  } else {
    devtools.send(session, "Fetch.failRequest", {{"requestId", id}, {"errorReason", "AccessDenied"}});
  }
}

void Tabs::take_progress(std::string_view method, Peek params) {
  const Clock::time_point now = Clock::now();
  const std::string frame(params["frameId"].text()), request = "request " + std::string(params["requestId"].text());
  const auto hasten = [&](const std::string& what, Clock::duration left) {
    if (const auto found = awaited.find(what); found != awaited.end())
      found->second = std::min(found->second, now + left);
  };
  Tab* tab = find(frame.empty() ? params["frame"]["id"].text() : frame);
  if (method == "Page.windowOpen") {
    await("popup", now + 2s);
  } else if (method == "Page.frameRequestedNavigation" && params["disposition"].text() == "currentTab") {
    await("start " + frame, now + 1s);
  } else if (method == "Page.frameStartedLoading") {
    awaited.erase("start " + frame);
    await("load " + frame, tab != nullptr ? now + 20s : last_cause + 3s);
    if (tab != nullptr) tab->is_loading = true;
  } else if (method == "Page.frameStoppedLoading" || method == "Page.frameDetached") {
    if (params["reason"].text() == "swap") return;  // It goes on in another process.
    awaited.erase("start " + frame);
    awaited.erase("load " + frame);
    if (tab != nullptr) tab->is_loading = false;
  } else if (method == "Page.frameNavigated" && tab != nullptr) {
    const Peek arrived = params["frame"];
    tab->has_failed = static_cast<bool>(arrived["unreachableUrl"]);
    tab->url =
        fmt::format("{}{}", arrived[tab->has_failed ? "unreachableUrl" : "url"].text(), arrived["urlFragment"].text());
    std::erase_if(awaited, [](const auto& each) { return each.first.starts_with("request "); });
    last_cause = now;
    console.start_anew();
  } else if (method == "Page.navigatedWithinDocument" && tab != nullptr) {
    tab->url = params["url"].text();
    awaited.erase("start " + frame);
  } else if (method == "Page.domContentEventFired") {
    hasten("load " + current, 3s);  // An image may never come.
    last_cause = now;
  } else if (method == "Network.requestWillBeSent") {
    const std::string_view type = params["type"].text();
    const bool is_of_worker = params["loaderId"].text().empty();
    const bool is_polling = params["request"]["method"].text() == "GET" && now < last_cause + 3s &&
                            ++times_asked[std::string(params["request"]["url"].text())] > 2;
    if (!is_of_worker && !is_polling && (type == "Fetch" || type == "XHR" || type == "Script" || type == "Stylesheet"))
      await(request, last_cause + 3s);
  } else if (method == "Network.responseReceived") {
    hasten(request, 250ms);  // Its body may be a stream, or be left unread.
  } else if (method == "Network.loadingFinished" || method == "Network.loadingFailed") {
    awaited.erase(request);
  }
}

void Tabs::take_dialog(Tab& tab, Peek params) {
  const std::string_view type = params["type"].text();
  const std::string words = fmt::format("{} \"{}\"", type, head(params["message"].text(), 500));
  if (type == "confirm" || type == "prompt") {
    tab.dialog = words;
    return;
  }
  if (type == "alert") tell(fmt::format("The page showed the {}.", words));
  devtools.send(tab.session, "Page.handleJavaScriptDialog", {{"accept", true}});
}

void Tabs::await(const std::string& what, Clock::time_point deadline) {
  const Clock::time_point now = Clock::now();
  std::erase_if(awaited, [&](const auto& each) { return each.second <= now; });
  if (deadline <= now) return;
  awaited[what] = deadline;
  ++stirs;
}

void Tabs::tell(std::string text) {
  if (news.size() < most_news && std::ranges::count(news, text) == 0) news.push_back(std::move(text));
}

}  // namespace tenon::browser
