#include "daemon/models/local_server.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include "protocol/net/workers.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::models {
namespace {

constexpr std::size_t kept_output = 1500;
constexpr std::string_view loopback = "127.0.0.1";

std::string url_in(std::string_view output) {
  const std::string start = fmt::format("listening on http://{}:", loopback);
  const std::size_t found = output.find(start);
  if (found == std::string_view::npos) return "";
  output.remove_prefix(found + start.size());
  const std::size_t digits = output.find_first_not_of("0123456789");
  return digits == std::string_view::npos ? "" : fmt::format("http://{}:{}", loopback, output.substr(0, digits));
}

std::string how_it_ended(std::optional<int> status) {
  if (status && WIFEXITED(*status)) return fmt::format("exited with status {}", WEXITSTATUS(*status));
  if (!status || WTERMSIG(*status) == SIGKILL) return "was killed, perhaps for want of memory";
  return fmt::format("crashed with signal {}", WTERMSIG(*status));
}

std::string last_lines(std::string_view output) {
  if (output.size() >= kept_output) output.remove_prefix(output.find('\n') + 1);
  return printable(trim(output));
}

}  // namespace

// Runs the process from a worker thread, and keeps reading what it prints, or it would stall.
class LlamaServer::Watcher {
 public:
  void run(const tools::Command& command, Environment environment, const std::stop_token& stop) {
    try {
      tools::Runner runner;
      runner.configure(std::move(environment), 077);
      tools::Process process = runner.start(command);
      for (bool listens = false; !process.status() && !process.gone();) {
        if (stop.stop_requested()) return;
        process.wait(tools::Clock::now() + std::chrono::hours(1), stop);
        if (!listens) listens = !set(url, url_in(process.output)).empty();
        process.output = std::string(tail(process.output, kept_output + 3));
      }
      const std::string lines = last_lines(process.output);
      set(last_words, fmt::format("llama-server {}. The next prompt starts it again.{}{}",
                                  how_it_ended(process.status()), lines.empty() ? "" : " Its output ends:\n", lines));
    } catch (const std::exception& error) {
      set(last_words, fmt::format("llama-server cannot start: {}", error.what()));
    }
  }

  std::string get(const std::string& field) {
    const std::scoped_lock lock(mutex_);
    return field;
  }

  std::string url;
  std::string last_words;

 private:
  std::string set(std::string& field, std::string value) {
    const std::scoped_lock lock(mutex_);
    return field = std::move(value);
  }

  std::mutex mutex_;
};

LlamaServer::LlamaServer(std::vector<std::string> command, Environment environment)
    : key_(random_id() + random_id()), watcher_(std::make_shared<Watcher>()) {
  command.insert(command.end(), {"--host", std::string(loopback), "--port", "0"});
  // Other users can read a command line. And a build that lacks an option ignores its variable, but not its flag.
  Environment variables{{"LLAMA_API_KEY", key_}, {"LLAMA_OFFLINE", "1"}, {"LLAMA_ARG_UI", "0"}};
  net::run_on_worker([watcher = watcher_, stop = stop_.get_token(), environment = std::move(environment),
                      command = tools::Command{std::move(command), "/", std::move(variables)}]() mutable {
    watcher->run(command, std::move(environment), stop);
  });
}

LlamaServer::~LlamaServer() { stop_.request_stop(); }

std::string LlamaServer::url() const { return watcher_->get(watcher_->url); }

std::string LlamaServer::last_words() const { return watcher_->get(watcher_->last_words); }

}  // namespace tenon::models
