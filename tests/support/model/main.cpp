// scripted-model SCRIPT.json [--requests]: prints its URL, and serves the script until its standard input ends. Each
// line of that lets one reply go past its "holds". --requests also prints each request's body as a line.
// It exits with 1 if it rejected a request. A script is a list of replies, each a list of parts:
//
//   [[{"thinks": "Look first."}, {"calls": "read", "with": {"path": "a.txt"}}],
//    [{"says": "It is"}, {"holds": true}, {"says": " empty."}]]
#include <atomic>
#include <cstdio>
#include <future>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "tests/support/model/model_server.hpp"

namespace tenon::test {
namespace {

constexpr std::size_t input_limit = std::size_t{64} << 20;

Reply part_of(Peek part) {
  if (part["says"]) return says(std::string(part["says"].text()));
  if (part["thinks"]) return thinks(std::string(part["thinks"].text()));
  if (part["calls"]) return calls(std::string(part["calls"].text()), part["with"].members());
  if (part["holds"]) return holds();
  if (part["drops"]) return drops();
  if (part["fails"]) return fails(static_cast<int>(part["fails"].integer()), "a scripted failure");
  throw BadInput("a part needs one of says, thinks, calls, holds, drops and fails: " + serialize(part.value()));
}

std::vector<Reply> load(const fs::path& file) {
  const auto text = read_file(file, input_limit);
  if (!text) throw BadInput("there is no file " + file.string());
  const json::value script = parse_jsonc(*text);
  std::vector<Reply> replies;
  for (const json::value& parts : script.as_array()) {
    Reply& reply = replies.emplace_back();
    for (const json::value& part : parts.as_array()) reply = reply + part_of(Peek(part));
  }
  return replies;
}

void print_line(std::string_view line) {
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

int serve(const fs::path& file, bool prints_requests) {
  // In order, and apart from the replies: a test that waits for a program reads nothing meanwhile.
  std::mutex mutex;
  std::future<void> printed;
  const auto print_after = [](std::future<void> earlier, const std::string& line) {
    if (earlier.valid()) earlier.get();
    print_line(line);
  };
  const auto script = [&, next = in_order(load(file))](const Request& request) {
    if (prints_requests) {
      const std::scoped_lock lock(mutex);
      printed = std::async(std::launch::async, print_after, std::exchange(printed, {}), serialize(request.body));
    }
    return next(request);
  };
  std::atomic<int> status = 0;
  const ModelServer server(script, [&](const std::string& why) {
    fmt::print(stderr, "scripted-model: {}\n", why);
    status = 1;
  });
  print_line(server.url());
  for (int letter = 0; (letter = std::getchar()) != EOF;) {
    if (letter == '\n') server.release();
  }
  return status;
}

}  // namespace
}  // namespace tenon::test

int main(int argc, char** argv) try {
  if (argc < 2) throw tenon::BadInput("give the script's JSON file");
  return tenon::test::serve(argv[1], argc > 2 && std::string_view(argv[2]) == "--requests");
} catch (const std::exception& error) {
  fmt::print(stderr, "scripted-model: {}\n", error.what());
  return 2;
}
