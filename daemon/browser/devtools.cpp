#include "daemon/browser/devtools.hpp"

#include <condition_variable>
#include <map>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "protocol/types/home.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::browser {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t largest_message = std::size_t{64} << 20;

// Chromium takes its pipe as the descriptors 3 and 4. The shell stays to clear up after it, as the daemon may be dead
// by then, and its errors a broken pipe. $0 is a temporary profile, whose browser gets no time to save it, or empty.
constexpr const char* keeper = R"sh(exec 3<&0 4>&1 </dev/null >&2
trap : PIPE
leave() { trap '' TERM; kill 0; wait; rm -rf "$TMPDIR" "$0"; exit "$1"; }
trap '[ -z "$0" ] || kill -KILL $!; leave 143' TERM
mkdir "$TMPDIR" && { "$@" & wait $!; }
leave $?)sh";

std::vector<std::string> command_line(const Launch& launch) {
  std::vector<std::string> words{"/bin/sh",
                                 "-c",
                                 keeper,
                                 launch.is_temporary ? launch.profile.native() : "",
                                 find_browser(launch),
                                 "--remote-debugging-pipe",
                                 "--user-data-dir=" + launch.profile.native(),
                                 "--no-first-run",
                                 "--no-default-browser-check",
                                 "--disable-background-networking",
                                 "--disable-component-update",
                                 "--disable-domain-reliability",
                                 "--disable-sync",
                                 "--disable-breakpad",
                                 "--disable-background-timer-throttling",
                                 "--disable-backgrounding-occluded-windows",
                                 "--disable-renderer-backgrounding"};
  if (!launch.visible) words.emplace_back("--headless");
  if (::geteuid() == 0) words.emplace_back("--no-sandbox");  // It does not start as root otherwise.
  words.insert(words.end(), launch.arguments.begin(), launch.arguments.end());
  return words;
}

Environment plain_variables(const Environment& environment) {
  Environment plain;
  for (const std::string_view name :
       {"PATH", "HOME", "USER", "LANG", "LANGUAGE", "LC_ALL", "TZ", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY",
        "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP", "DBUS_SESSION_BUS_ADDRESS"}) {
    if (const auto found = environment.find(name); found != environment.end()) plain.insert(*found);
  }
  for (const auto& each : environment) {
    if (lowercase(each.first).ends_with("_proxy")) plain.insert(each);
  }
  return plain;
}

std::string why_it_ended(const tools::Process& process) {
  const std::optional<int> status = process.status();
  if (status == 0) return "the browser was closed";
  const std::string errors = printable(tail(process.errors, 600));
  return fmt::format("the browser ended ({}){}{}", status ? lowercase(tools::describe_status(*status)) : "killed",
                     trim(errors).empty() ? "" : ", and last said: ", trim(errors));
}

}  // namespace

struct DevTools::Pipe {
  void read() {
    std::string why;
    try {
      for (std::size_t searched = 0; !process.status() && !process.gone() && !leaving.stop_requested();) {
        process.wait(Clock::time_point::max(), leaving.get_token());
        std::size_t start = 0;
        for (std::size_t end = 0; (end = process.output.find('\0', std::max(start, searched))) != npos; start = end + 1)
          deliver(std::string_view(process.output).substr(start, end - start));
        process.output.erase(0, start);
        searched = process.output.size();
        if (searched > largest_message) throw Error("the browser was stopped, as it sent a message of over 64 MB");
        if (process.errors.size() > 4'000) process.errors.erase(0, process.errors.size() - 2'000);
      }
      why = why_it_ended(process);
    } catch (const std::exception& error) {
      why = error.what();
    }
    process.end();
    {
      const std::scoped_lock lock(mutex);
      why_gone = why;
      waiting.clear();
    }
    changed.notify_all();
    if (on_event) on_event({{{"method", browser_gone}, {"params", {{"why", to_utf8(why)}}}}});
    for (const auto deadline = Clock::now() + 2s; !process.gone() && process.wait(deadline);) process.output.clear();
  }

  void deliver(std::string_view text) {
    Message message;
    try {
      message.whole = parse_json(text);
    } catch (const BadInput&) {
      return;  // A page can nest a value too deeply. Whoever waits for it runs out of time.
    }
    if (!message["id"]) return on_event ? on_event(std::move(message)) : void();
    std::unique_lock lock(mutex);
    const auto answered = waiting.extract(message["id"].integer());
    lock.unlock();
    if (answered) answered.mapped()(std::move(message));
  }

  Listener on_event;
  tools::Runner runner;
  tools::Process process;  // The reader's.
  std::stop_source leaving;

  std::mutex writing;
  Fd input;

  std::mutex mutex;
  std::condition_variable_any changed;
  std::map<std::int64_t, Listener> waiting;
  std::int64_t last_id = 0;
  std::string why_gone;

  std::thread reader;
};

fs::path find_browser(const Launch& launch) {
  tools::Runner runner({});
  runner.configure(launch.environment, 0);
  if (!launch.program.empty()) {
    if (launch.program.starts_with('/') && ::access(launch.program.c_str(), X_OK) == 0) return launch.program;
    if (auto found = runner.find_program(launch.program, launch.project)) return *found;
    throw NotFound(fmt::format("The setting browser.program names {}, and there is no such program.", launch.program));
  }
  for (const char* name : {"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"}) {
    if (auto found = runner.find_program(name, launch.project)) return *found;
  }
  throw NotFound("Neither Chromium nor Chrome was found. Install the package chromium, or set browser.program.");
}

DevTools::DevTools(const Launch& launch, Listener on_event, const std::stop_token& stop)
    : pipe_(std::make_unique<Pipe>()) {
  const tools::Command command{command_line(launch), "/", {}, true, tools::Input::pipe};
  Environment environment = plain_variables(launch.environment);
  if (launch.visible && !environment.contains("DISPLAY") && !environment.contains("WAYLAND_DISPLAY"))
    throw Error("The browser cannot show a window, as the session has neither DISPLAY nor WAYLAND_DISPLAY.");
  make_private_folder(launch.is_temporary ? launch.profile.parent_path() : launch.profile);
  environment["TMPDIR"] = "/tmp/tenon-browser-" + random_id();  // Short, as it holds a socket.
  environment["CHROME_CONFIG_HOME"] = launch.profile;           // Or its crash reports would go among the user's own.
  pipe_->on_event = std::move(on_event);
  pipe_->runner.configure(std::move(environment), 077);
  pipe_->process = pipe_->runner.start(command, stop);
  pipe_->input = pipe_->process.keyboard.release();
  ::fcntl(pipe_->input.get(), F_SETFL, 0);
  pipe_->reader = std::thread([pipe = pipe_.get()] { pipe->read(); });
  try {
    call("", "Browser.getVersion", {}, stop, 60s);
  } catch (const std::exception& error) {
    pipe_->leaving.request_stop();
    pipe_->reader.join();
    if (stop.stop_requested()) throw;
    throw Error(fmt::format("{} did not start: {}", command.arguments.at(4), error.what()));
  }
}

DevTools::~DevTools() {
  send("", "Browser.close");
  {
    std::unique_lock lock(pipe_->mutex);
    pipe_->changed.wait_for(lock, 2s, [this] { return !pipe_->why_gone.empty(); });
  }
  pipe_->leaving.request_stop();
  pipe_->reader.join();
}

void DevTools::send(std::string_view session, std::string_view method, json::object params, Listener on_answer) {
  json::object command{{"method", method}};
  command["params"] = std::move(params);
  if (!session.empty()) command["sessionId"] = session;
  {
    const std::scoped_lock lock(pipe_->mutex);
    if (!pipe_->why_gone.empty()) return;
    command["id"] = ++pipe_->last_id;
    if (on_answer) pipe_->waiting.emplace(pipe_->last_id, std::move(on_answer));
  }
  const std::scoped_lock lock(pipe_->writing);
  std::ignore = write_all(pipe_->input.get(), serialize(command) + '\0');  // The reader learns of a failure.
}

json::value DevTools::call(std::string_view session, std::string_view method, json::object params,
                           const std::stop_token& stop, Clock::duration patience) {
  const auto answer = std::make_shared<Message>();
  send(session, method, std::move(params), [answer, pipe = pipe_.get()](Message message) {
    const std::scoped_lock lock(pipe->mutex);
    *answer = std::move(message);
    pipe->changed.notify_all();
  });
  std::unique_lock lock(pipe_->mutex);
  pipe_->changed.wait_for(lock, stop, patience, [&] { return !answer->whole.is_null() || !pipe_->why_gone.empty(); });
  if (const Peek error = (*answer)["error"]) throw Error(std::string(error["message"].text()));
  if (!answer->whole.is_null()) return (*answer)["result"].value();
  if (stop.stop_requested()) throw Cancelled();
  if (!pipe_->why_gone.empty()) throw Gone(pipe_->why_gone);
  throw Error(fmt::format("the browser did not answer {} in time", method));
}

std::string DevTools::attach_to_page(const std::stop_token& stop) {
  const json::value targets = call("", "Target.getTargets", {}, stop);
  const json::array& all = Peek(targets)["targetInfos"].items();
  const auto tab = std::ranges::find(all, "page", [](const json::value& each) { return Peek(each)["type"].text(); });
  const json::value target = tab != all.end() ? *tab : call("", "Target.createTarget", {{"url", "about:blank"}}, stop);
  const json::value attached =
      call("", "Target.attachToTarget", {{"targetId", Peek(target)["targetId"].text()}, {"flatten", true}}, stop);
  return std::string(Peek(attached)["sessionId"].text());
}

bool DevTools::is_alive() const {
  const std::scoped_lock lock(pipe_->mutex);
  return pipe_->why_gone.empty();
}

}  // namespace tenon::browser
