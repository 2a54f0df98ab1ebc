#include "clients/cli/questions.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <termios.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "clients/cli/spelling.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

bool is_permission(const rpc::Message& request) { return request.method == "session/request_permission"; }

std::string coloured_patch(std::string_view patch) {
  std::string shown;
  for (const auto part : std::views::split(patch, '\n') | std::views::drop(2)) {
    std::string_view line(part.begin(), part.end());
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.empty()) continue;
    const Style style = line[0] == '+' ? Style::green : (line[0] == '-' ? Style::red : Style::dim);
    shown += "  " + styled(style, spelled_out(line)) + '\n';
  }
  return shown;
}

std::string_view id_of(const json::value& option) { return Peek(option)["optionId"].text(); }

// Yes and no need no line of their own. The other options are chosen by number.
std::string menu_of(const json::array& options) {
  std::string menu;
  for (std::size_t n = 0; options.size() > 2 && n < options.size(); ++n) {
    const std::string_view id = id_of(options[n]);
    const std::string key = id == event::Answer::allow    ? "y"
                            : id == event::Answer::reject ? "n"
                                                          : std::to_string(n + 1);
    menu += fmt::format("  {}  {}\n", key, spelled_out(Peek(options[n])["name"].text()));
  }
  if (!menu.empty()) menu += styled(Style::dim, "  Words after the key go to the model, as in: n use tabs") + '\n';
  return menu;
}

// A line that starts with no option's key is a hint where one is on offer, and else a no with its reason.
event::Answer answer_in(std::string_view line, const json::array& options) {
  const std::string key = lowercase(line.substr(0, line.find_first_of(" ,:")));
  const std::string rest(trim(line.substr(std::min(key.size() + 1, line.size()))));
  if (key == "y" || (key == "yes" && rest.empty())) return {std::string(event::Answer::allow), rest};
  for (std::size_t n = 0; options.size() > 2 && n < options.size(); ++n) {
    if (key == std::to_string(n + 1)) return {std::string(id_of(options[n])), rest};
  }
  if (key.empty() || key == "n" || key == "no") return {std::string(event::Answer::reject), rest};
  const bool takes_hint = std::ranges::count(options, "hint", id_of) > 0;
  return {std::string(takes_hint ? "hint" : event::Answer::reject), std::string(line)};
}

}  // namespace

json::object permission_result(const event::Answer& answer) {
  const auto& [choice, words] = answer;
  json::object result{{"outcome", {{"outcome", "selected"}, {"optionId", choice}}}};
  if (!words.empty()) result["_meta"].emplace_object()["tenon"].emplace_object()["text"] = words;
  return result;
}

json::object inquiry_result(std::string_view answer) {
  return {{"action", "accept"}, {"content", json::object{{"answer", answer}}}};
}

void Questions::add(rpc::Message request) {
  requests_.push_back(std::move(request));
  if (requests_.size() == 1) show_first();
}

void Questions::withdraw(const json::value& id) {
  const bool shown = waiting() && requests_.front().id == id;
  std::erase_if(requests_, [&](const rpc::Message& request) { return request.id == id; });
  client_.send(rpc::error_response(id, {rpc::Code::cancelled, "withdrawn"}));
  if (!shown) return;
  print_error("(withdrawn)\n");
  show_first();
}

void Questions::show_first() const {
  if (!waiting()) return;
  ::tcflush(STDIN_FILENO, TCIFLUSH);  // What was typed before the question is no answer to it.
  const Peek params(requests_.front().body);
  if (!is_permission(requests_.front())) return print_error(printable(params["message"].text()) + "\n> ");

  std::string text;
  const std::string_view details = params["description"].text();
  if (!params["title"].text().ends_with(details)) text = spelled_out(details) + '\n';
  for (const json::value& item : params["subject"]["toolCall"]["content"].items()) {
    text += coloured_patch(Peek(item)["patch"]["text"].text());
  }
  // Its start may have scrolled away.
  const auto lines = std::ranges::count(text, '\n');
  const std::string more = lines > 10 || details.size() > 800 ? fmt::format(" (read all {} lines above)", lines) : "";
  text += menu_of(params["options"].items());
  print_error(text + styled(Style::yellow, fmt::format("{}{}{}? [y/N] ", params["subject"] ? "Allow: " : "",
                                                       spelled_out(params["title"].text()), more)));
}

void Questions::read_answer() {
  const std::optional<std::string> line = typed_line();
  if (!line) print_error("\n");
  const rpc::Message& request = requests_.front();
  const json::object result =
      is_permission(request) ? permission_result(answer_in(line.value_or(""), Peek(request.body)["options"].items()))
                             : inquiry_result(line.value_or(""));
  client_.send(rpc::response(request.id.value_or(nullptr), result));
  requests_.pop_front();
  show_first();
}

}  // namespace tenon::cli
