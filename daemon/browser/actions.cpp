#include "daemon/browser/actions.hpp"

#include <charconv>

#include <fmt/format.h>

#include "daemon/browser/keys.hpp"
#include "protocol/types/text.hpp"
#include "tools/images/media.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::browser {
namespace {

using namespace std::chrono_literals;

constexpr double longest_wait = 60;
constexpr double largest_picture = 4'000;
constexpr std::size_t most_values = 50;

}  // namespace

std::string address_in(const BrowserTool& call, const tools::Workspace& workspace) {
  const std::string given = call.url->value_or("");
  if (trim(given).empty()) throw BadInput("Give the url to open.");
  const std::string url = as_url(given);
  return url.empty() ? file_url(workspace.resolve(trim(given))) : url;
}

void Actions::act() {
  if (call.acts()) step.clear_acting_in(step.tab().id);
  switch (call.action) {
    case Action::navigate: return navigate(address_in(call, context.workspace));
    case Action::back: return go_back();
    case Action::reload: return step.travel("Page.reload", {});
    case Action::click: return point(1);
    case Action::double_click: return point(2);
    case Action::hover: return point(0);
    case Action::type: return type();
    case Action::select: {
      const json::value options = to_json(call.values || !call.text ? values() : std::vector{text()});
      const Target list = target();
      return void(step.run(list.frame, "choose", json::array{list.ref, options}));
    }
    case Action::press: return press();
    case Action::scroll: {
      const Target shown = has_target() ? target() : Target{0, step.tab().id};
      return void(step.run(shown.frame, "scrollOn", json::array{shown.ref, call.offset.value_or(1)}));
    }
    case Action::upload: return upload();
    case Action::wait: return wait();
    case Action::evaluate: return evaluate();
    case Action::screenshot: return take_picture();
    case Action::resize: return resize();
    case Action::dialog:
      if (!call.accept) throw BadInput("Give accept, as true or false.");
      return step.answer_dialog(*call.accept, call.text.value_or(""));
    case Action::tab: return switch_tab();
    case Action::close: return step.close_tab();
    case Action::allow: return allow();
    case Action::snapshot:
    case Action::console: return;
  }
}

Target Actions::target() {
  const std::string given(trim(call.ref->value_or("")));
  if (given.empty()) throw BadInput("Give the element's ref, such as e7.");
  int ref = 0;
  const char* end = given.data() + given.size();
  const bool is_ref = std::from_chars(given.data() + (given[0] == 'e' ? 1 : 0), end, ref).ptr == end && ref > 0;
  Target found = is_ref ? sight.locate(step, ref, reply) : sight.locate(step, given);
  if (is_ref && found.ref != ref)
    remark = fmt::format("The page had changed: e{} was found again as e{}.", ref, found.ref);
  frame = found.frame;
  if (call.acts() && !found.holders.empty()) step.clear_acting_in(frame);
  return found;
}

const std::string& Actions::text() const {
  if (!call.text) throw BadInput(fmt::format("The action {} needs text.", name_of(call.action)));
  return *call.text;
}

const std::vector<std::string>& Actions::values() const {
  if (!call.values || call.values->empty() || call.values->size() > most_values)
    throw BadInput(fmt::format("The action {} needs from 1 to {} values.", name_of(call.action), most_values));
  return *call.values;
}

void Actions::navigate(const std::string& url) {
  const Place place = place_of(url);
  if (!place.file.empty() && !fs::exists(place.file)) throw NotFound("There is no file " + place.file.native());
  if (place == Place() && url != "about:blank") step.clear_acting(place);  // A data: address may hold a script.
  const auto [has_tab, in_dialog] = step.with_tabs([](Tabs& all) {
    std::erase_if(all.held,
                  [&](const Tabs::Navigation& each) { return each.tab == all.current; });  // This replaces it.
    const Tab* current = all.find(all.current);
    return std::pair(current != nullptr, current != nullptr && !current->dialog.empty());
  });
  if (in_dialog) step.answer_dialog(false, "");
  if (!has_tab) step.open_tab();
  const json::value result = step.call("Page.navigate", {{"url", url}});
  const std::string_view error = Peek(result)["errorText"].text();
  if (error.starts_with("net::ERR_CERT"))
    remark =
        "Its certificate is not trusted. For localhost, the user can add --allow-insecure-localhost to "
        "browser.arguments.";
}

void Actions::go_back() {
  const json::value history = step.call("Page.getNavigationHistory");
  const auto index = static_cast<std::size_t>(Peek(history)["currentIndex"].integer());
  const Peek earlier = index > 0 ? Peek(history)["entries"][index - 1] : Peek();
  if (!earlier || earlier["url"].text() == "about:blank") throw Error("There is no earlier page in this tab.");
  step.travel("Page.navigateToHistoryEntry", {{"entryId", earlier["id"].integer()}});
}

void Actions::point(int clicks) {
  const Target element = target();
  json::value at = step.run(element.frame, "aim", json::array{element.ref, clicks});
  for (const Element& holder : element.holders) at = step.run(holder.frame, "through", json::array{holder.ref, at});
  std::vector<json::object> events;
  const auto add = [&](std::string_view kind, int count) {
    events.push_back({{"type", kind},
                      {"x", Peek(at)["x"].number()},
                      {"y", Peek(at)["y"].number()},
                      {"button", count > 0 ? "left" : "none"},
                      {"clickCount", count}});
  };
  add("mouseMoved", 0);
  for (int count = 1; count <= clicks; ++count) {
    add("mousePressed", count);
    add("mouseReleased", count);
  }
  step.input("Input.dispatchMouseEvent", std::move(events));
}

// The last character is a real key, for pages that listen to the keyboard and not to the field.
void Actions::type() {
  const std::string& all = text();
  const Target field = target();
  if (step.run(field.frame, "fill", json::array{field.ref, all}) == true) {
    const bool ends_in_key = !all.empty() && std::isprint(static_cast<unsigned char>(all.back())) != 0;
    const std::string_view pasted = std::string_view(all).substr(0, all.size() - (ends_in_key ? 1 : 0));
    if (ends_in_key || all.empty()) {
      if (!pasted.empty()) step.send("Input.insertText", {{"text", pasted}});
      step.input("Input.dispatchKeyEvent", key_events(all.empty() ? "Delete" : all.substr(pasted.size())));
    } else {
      step.call("Input.insertText", {{"text", pasted}});
    }
  }
  if (call.submit.value_or(false)) step.input("Input.dispatchKeyEvent", key_events("Enter"));
}

void Actions::press() {
  std::vector<json::object> events = key_events(text());
  if (has_target()) {
    const Target element = target();
    step.run(element.frame, "focusOn", json::array{element.ref});
  }
  step.input("Input.dispatchKeyEvent", std::move(events));
}

void Actions::upload() {
  json::array files;
  for (const std::string& path : values()) {
    const fs::path file = context.workspace.resolve(path);
    if (!fs::is_regular_file(file)) throw NotFound(fmt::format("{} is no file.", path));
    files.emplace_back(to_utf8(file));
  }
  if (has_target()) {
    const Target field = target();
    const World world = step.world_of(field.frame);
    const json::value input = step.evaluate(world, fmt::format("fileInput({})", field.ref));
    step.call(world.session, "DOM.setFileInputFiles", {{"files", files}, {"objectId", Peek(input)["objectId"].text()}});
  } else if (const auto chooser = step.with_tabs([](Tabs& all) { return std::exchange(all.chooser, std::nullopt); })) {
    step.call(chooser->session, "DOM.setFileInputFiles", {{"files", files}, {"backendNodeId", chooser->id}});
  } else {
    throw BadInput("Give the ref of a file field.");
  }
}

void Actions::wait() {
  const std::string words = lowercase(call.text.value_or(""));
  const double seconds = call.seconds.value_or(words.empty() ? 1 : 10);
  if (seconds < 0 || seconds > longest_wait) throw BadInput("A wait takes from 0 to 60 seconds.");
  const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(static_cast<int>(seconds * 1000));
  if (words.empty()) return step.pause(deadline - Clock::now());
  const bool should_go = call.gone.value_or(false);
  while ((lowercase(sight.look(step).text).find(words) == npos) != should_go) {
    if (Clock::now() > deadline)
      throw Error(fmt::format("After {} seconds the text is {} there.", seconds, should_go ? "still" : "not"));
    step.pause(50ms);
  }
}

void Actions::take_picture() {
  if (has_target()) {
    const Target shown = target();
    step.run(shown.frame, "scrollOn", json::array{shown.ref});
  }
  json::object options{{"optimizeForSpeed", true}};
  if (call.full.value_or(false)) {
    const json::value metrics = step.call("Page.getLayoutMetrics");
    const auto side = [&](std::string_view name) {
      return std::min(Peek(metrics)["cssContentSize"][name].number(), largest_picture);
    };
    options["clip"] = {{"x", 0}, {"y", 0}, {"width", side("width")}, {"height", side("height")}, {"scale", 1}};
    options["captureBeyondViewport"] = true;
    if (side("height") == largest_picture) remark = "The picture has the first 4000 pixels of the page.";
  }
  const json::value shot = step.call("Page.captureScreenshot", std::move(options));
  picture = tools::admit_media(from_base64(Peek(shot)["data"].text()));
}

void Actions::resize() {
  const int width = call.width.value_or(0), height = call.height.value_or(720);
  if (std::min(width, height) < 100 || std::max(width, height) > largest_picture)
    throw BadInput("Give a width and a height from 100 to 4000.");
  step.call("Emulation.setDeviceMetricsOverride",
            {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
  step.run(step.tab().id, "drawn");
}

void Actions::switch_tab() {
  if (call.opens()) {
    const std::string url = address_in(call, context.workspace);
    place_of(url);  // A bad one leaves no empty tab.
    step.open_tab();
    return navigate(url);
  }
  step.with_tabs([&](Tabs& all) {
    const int number = call.offset.value_or(0);
    if (number < 1 || number > std::ssize(all.open))
      throw BadInput(
          fmt::format("Give a tab's number, from 1 to {}, as offset, or a url for a new one.", all.open.size()));
    all.current = all.open[number - 1].id;
  });
  step.call("", "Target.activateTarget", {{"targetId", step.tab().id}});
}

void Actions::allow() {
  for (const std::string& each : values()) {
    if (each.find('/') == npos && std::ranges::count(each, ':') != 1) {
      step.clear_way({lowercase(each)});
    } else if (const std::string url = as_url(each); !url.empty()) {
      step.clear_way(place_of(url));
    } else {
      step.clear_way({.file = context.workspace.resolve(each)});
    }
  }
  remark = "Allowed. Reload the page for that to take effect.";
}

}  // namespace tenon::browser
