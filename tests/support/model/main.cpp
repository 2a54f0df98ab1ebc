// scripted-model SCRIPT.json: prints its URL, and serves the script until its standard input ends.
// It exits with 1 if it rejected a request. A script is a list of replies, each a list of parts:
//
//   [[{"thinks": "Look first."}, {"calls": "read", "with": {"path": "a.txt"}}],
//    [{"says": "It is"}, {"holds": true}, {"says": " empty."}]]
#include <atomic>
#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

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

int serve(const fs::path& file) {
  std::atomic<int> status = 0;
  const ModelServer server(in_order(load(file)), [&](const std::string& why) {
    fmt::print(stderr, "scripted-model: {}\n", why);
    status = 1;
  });
  fmt::print("{}\n", server.url());
  std::fflush(stdout);
  read_all(STDIN_FILENO, "standard input", input_limit);
  return status;
}

}  // namespace
}  // namespace tenon::test

int main(int argc, char** argv) try {
  if (argc != 2) throw tenon::BadInput("give one argument, the script's JSON file");
  return tenon::test::serve(argv[1]);
} catch (const std::exception& error) {
  fmt::print(stderr, "scripted-model: {}\n", error.what());
  return 2;
}
