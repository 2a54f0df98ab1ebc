#include <array>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clients/cli/batch_view.hpp"
#include "clients/cli/console.hpp"
#include "clients/cli/given_text.hpp"
#include "clients/cli/permissions.hpp"
#include "clients/cli/session_flags.hpp"

namespace tenon::cli {
namespace {

constexpr int some_items_failed = 3;

void take_shard(const std::string& text, method::RunBatch& request) {
  const std::size_t slash = text.find('/');
  if (slash == npos) throw BadInput("--shard: expected I/N, such as 0/4");
  const auto part = [](const std::string& digits, int least) {
    return Given{{{"--shard", {digits}}}}.number("--shard", least, 100'000).value_or(0);
  };
  request.shard = part(text.substr(0, slash), 0);
  request.shards = part(text.substr(slash + 1), 1);
}

method::RunBatch batch_request(const Given& given, const std::string& file) {
  if (given.has("--fresh") && given.has("--resume")) throw BadInput("--fresh excludes --resume");
  Given of_sessions = given;
  of_sessions.values.erase("--resume");
  method::RunBatch request{.cwd = absolute_path(), .settings = settings_of(of_sessions)};
  if (std::error_code unknown; file != "-" && fs::is_regular_file(file, unknown) && !file.starts_with("/dev/"))
    request.file = absolute_path(fs::canonical(file));
  if (given.has("--prompt")) request.prompt = joined(given, "--prompt");
  if (const auto schema = given.text("--output-schema")) request.outputSchema = schema_from(*schema);
  if (const auto shard = given.text("--shard")) take_shard(*shard, request);
  request.concurrency = given.number("--concurrency", 1, 128).value_or(request.concurrency);
  request.fresh = given.has("--fresh");
  request.resume = given.has("--resume");
  return request;
}

// Serves the daemon's requests until the batch has ended.
class BatchClient {
 public:
  BatchClient(Client& client, Fd file) : client_(client), file_(std::move(file)) {}

  int run(const method::RunBatch& request) {
    request_ = client_.request(request);
    how_to_go_on_ = fmt::format("The same command{} goes on with the rest.", request.fresh ? " without --fresh" : "");
    while (true) {
      while (const std::optional<rpc::Message> message = client_.next()) {
        if (message->method.empty() && message->id == json::value(request_)) return conclude(message->error);
        if (message->id && !message->method.empty()) client_.send(rpc::response(*message->id, answer(*message)));
      }
      view_.refresh();
      std::array<pollfd, 2> fds{{{client_.fd(), POLLIN}, {interrupts_.get(), POLLIN}}};
      ::poll(fds.data(), fds.size(), view_.has_bar() ? 250 : -1);
      if (fds[1].revents != 0 && take_interrupt(interrupts_)) {
        if (std::exchange(interrupted_, true)) return 130;  // The second does not wait.
        client_.notify(method::CancelRequest{request_});
      } else if (fds[0].revents != 0 && !client_.receive()) {
        throw Error(fmt::format("lost the connection to the daemon. {}", how_to_go_on_));
      }
    }
  }

 private:
  json::object answer(const rpc::Message& request) {
    if (request.method == method::BatchProgress::name) view_.show(from_json<method::BatchProgress>(request.body));
    if (request.method != method::ReadBatch::name) return {};
    std::string bytes(65'536, '\0');
    const ssize_t count = ::read(file_.get(), bytes.data(), bytes.size());
    if (count < 0) throw_errno("cannot read the batch file");
    if (count == 0) interrupts_ = catch_interrupts();  // Until now, Ctrl-C had to end a read that waits.
    bytes.resize(count);
    struct stat status{};
    ::fstat(file_.get(), &status);
    return {{"base64", to_base64(bytes)}, {"size", status.st_size}};
  }

  int conclude(const std::optional<rpc::RpcError>& error) {
    if (error && error->code != rpc::Code::cancelled && view_.tally().total == 0) throw rpc::RpcError(*error);
    view_.sum_up();
    if (!error) return view_.tally().failed > 0 ? some_items_failed : 0;
    if (!interrupted_) throw Error(fmt::format("{}\n{}", error->what(), how_to_go_on_));
    view_.say(fmt::format("Interrupted. {}", how_to_go_on_));
    return 130;
  }

  Client& client_;
  Fd file_, interrupts_;
  BatchView view_;
  std::int64_t request_ = 0;
  std::string how_to_go_on_;
  bool interrupted_ = false;
};

int run_batch(const Home& home, const Given& given) {
  const std::string name = given.text("FILE").value_or("-");
  const method::RunBatch request = batch_request(given, name);
  Fd file(name == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : ::open(name.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw BadInput(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
  Client client = Client::open(home);
  settle_trust(client, given);
  return BatchClient(client, std::move(file)).run(request);
}

}  // namespace

Commands batch_commands() {
  return {
      {"batch", "Run each line of a file in a session of its own, and print a JSON line for each", run_batch,
       with_unattended_parameters({
           {"FILE", "A prompt on each line, or JSON Lines with \"prompt\" and \"id\"; \"-\" is standard input", "",
            Times::required},
           {"--prompt", "Make each prompt of this: {} is the line, and {NAME} a field of it", "TEMPLATE"},
           {"--concurrency,-j", "How many items run at a time; 4 by default", "N"},
           {"--shard", "Run only every Nth item, starting with number I from 0", "I/N"},
           {"--output-schema", "Have each item end with JSON that fits this JSON Schema", "FILE|JSON"},
           {"--resume", "Give the results of earlier runs, even if the batch has run to its end"},
           {"--fresh", "Run every item again, whatever earlier runs did"},
       })},
  };
}

}  // namespace tenon::cli
