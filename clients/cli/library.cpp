// Finding sessions again: search, titles and stars.
#include <fmt/chrono.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "clients/cli/finding.hpp"
#include "clients/cli/given_text.hpp"
#include "protocol/types/library_methods.hpp"
#include "protocol/types/local_time.hpp"

namespace tenon::cli {
namespace {

std::string marked(Style style, std::string_view text) {
  return ::isatty(STDOUT_FILENO) != 0 ? styled(style, text) : printable(text);
}

int search(const Home& home, const Given& given) {
  if (!given.has("WORDS")) throw BadInput("give the words to search for");
  method::Search request{joined(given, "WORDS"), std::nullopt, given.text("--session")};
  if (given.has("--here")) request.cwd = absolute_path();
  request.limit = given.number("--limit", 1, 500).value_or(request.limit);
  const std::vector<method::Hit> hits = Client::open(home).call(request).hits;
  json::array objects;
  std::vector<std::string> order;
  std::map<std::string, std::string> lines;  // By session.
  for (const method::Hit& hit : hits) {
    objects.push_back({{"session_id", hit.sessionId},
                       {"title", hit.title},
                       {"cwd", hit.cwd},
                       {"seq", hit.seq},
                       {"kind", name_of(hit.kind)},
                       {"time", hit.time},
                       {"snippet", fmt::format("{}", fmt::join(hit.snippet, ""))}});
    std::string& text = lines[hit.sessionId];
    if (text.empty()) {
      text = fmt::format("{}{}  {:%F}  {}  {}\n", order.empty() ? "" : "\n", marked(Style::green, hit.sessionId),
                         local_time(hit.time), marked(Style::dim, summary(hit.cwd, 4096)), printable(hit.title));
      order.push_back(hit.sessionId);
    }
    text += marked(Style::dim, fmt::format("  {:<10} ", name_of(hit.kind)));
    for (std::size_t n = 0; n < hit.snippet.size(); ++n) {
      text += n % 2 == 0 ? printable(hit.snippet[n]) : marked(Style::yellow, hit.snippet[n]);
    }
    text += '\n';
  }
  if (given.has("--json")) return print_json(objects);
  for (const std::string& session : order) print(lines[session]);
  if (hits.empty()) print_error("Nothing was found. All words must be in one message.\n");
  if (std::ssize(hits) == request.limit) print_error("These were added last. --limit shows more.\n");
  return 0;
}

int rename(const Home& home, const Given& given) {
  Client::open(home).call(method::SetTitle{given.text("SESSION").value_or(""), joined(given, "TITLE")});
  return 0;
}

int star(const Home& home, const Given& given) {
  Client client = Client::open(home);
  const method::Starred done = client.call(
      method::SetStar{session_meant(client, given.text("SESSION")), given.text("--message"), !given.has("--remove")});
  print(printable(fmt::format("{} reply {}.\n", done.starred ? "Starred" : "Took the star off", done.messageId)));
  return 0;
}

int list_stars(const Home& home, const Given& given) {
  json::array objects;
  std::string lines;
  for (const method::Star& star : Client::open(home).call(method::ListStars{given.text("SESSION")}).stars) {
    objects.push_back({{"session_id", star.sessionId},
                       {"title", star.title},
                       {"message_id", star.messageId},
                       {"time", star.time},
                       {"text", star.text}});
    lines += fmt::format("{}  {}  {:%F}  {}\n", star.sessionId, star.messageId, local_time(star.time),
                         summary(star.text, 100));
  }
  if (given.has("--json")) return print_json(objects);
  if (lines.empty()) print_error("No reply has a star. `tenon star` marks the last one.\n");
  print(printable(lines));
  return 0;
}

}  // namespace

Commands library_commands() {
  return {
      {"search",
       "Find words in all sessions",
       search,
       {{"WORDS", "All must be in one message; put -- before any that starts with a dash", "", Times::many},
        {"--here", "Only in this project"},
        {"--session", "Only in this session", "SESSION"},
        {"--limit", "The most hits to show (20)", "N"},
        json_flag()}},
      {"rename",
       "Give a session a title",
       rename,
       {{"SESSION", "", "", Times::required}, {"TITLE", "", "", Times::many}}},
      {"star",
       "Mark a session's last reply",
       star,
       {{"SESSION", "By default the last one in this folder"},
        {"--message", "Another reply", "ID"},
        {"--remove", "Take the star off"}}},
      {"stars", "List the marked replies", list_stars, {{"SESSION", "Only of this session"}, json_flag()}},
  };
}

}  // namespace tenon::cli
