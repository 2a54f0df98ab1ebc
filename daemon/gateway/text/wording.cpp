#include "daemon/gateway/text/wording.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "protocol/types/undo_methods.hpp"
#include "protocol/types/words.hpp"

namespace tenon::gateway {
namespace {

using event::Answer;

std::string diff_text(const std::vector<FileDiff>& diffs, std::string_view cwd) {
  constexpr std::size_t longest = 3'000;
  std::string names, hunks;
  for (const FileDiff& diff : diffs) {
    names += fmt::format("\n{}", method::name_in(cwd, diff.path));
    hunks += fmt::format("\n{}\n{}", method::name_in(cwd, diff.path), trim(diff.hunks));
  }
  if (hunks.size() <= longest) return hunks;
  return fmt::format("{}\n[{} more bytes, which `tenon attach` shows.] The files:{}", head(hunks, longest),
                     hunks.size() - longest, names);
}

}  // namespace

Asking::Asking(const event::Question& question, std::string_view cwd) {
  std::visit(Overloaded{[&](const event::Permission& permission) {
                          text = fmt::format("Allow this? {}\n{}{}", permission.call.title, permission.details,
                                             diff_text(permission.diffs, cwd));
                          offers = permission.offers;
                          // A rule for the whole project would reach beyond this chat.
                          std::erase_if(offers, [](const event::Offer& offer) { return offer.id == "always"; });
                        },
                        [&](const event::Confirmation& confirmation) {
                          text = confirmation.title + '\n' + confirmation.details;
                          offers = confirmation.offers;
                          if (offers.empty())
                            offers = {{std::string(Answer::allow), confirmation.yes},
                                      {std::string(Answer::reject), "Stop"}};
                        },
                        [&](const event::Inquiry& inquiry) {
                          text = inquiry.text;
                          for (const std::string& choice : inquiry.choices) offers.push_back({"", choice});
                          takes_any_words = true;
                        }},
             question);
  text = trim(text);
  for (std::size_t n = 0; n < offers.size(); ++n) how += fmt::format("{}. {}\n", n + 1, summary(offers[n].label, 300));
  how += takes_any_words ? "Your next message is the answer." : "Reply with a number, yes, or no and why.";
}

std::optional<Answer> Asking::answer_in(std::string_view words) const {
  words = trim(words);
  for (std::size_t n = 0; n < offers.size(); ++n) {
    if (words == std::to_string(n + 1)) return Answer{offers[n].id, takes_any_words ? offers[n].label : ""};
  }
  if (takes_any_words) return Answer{"", std::string(words)};

  constexpr std::string_view gaps = " \t\r\n,.:;!";
  const std::string first = lowercase(words.substr(0, words.find_first_of(gaps)));
  const std::string_view rest = words.substr(std::min(words.find_first_not_of(gaps, first.size()), words.size()));
  if (first == "no" || first == "n") return Answer{std::string(Answer::reject), std::string(rest)};
  if ((first == "yes" || first == "y") && rest.empty()) return Answer{std::string(Answer::allow)};
  return std::nullopt;
}

std::string Asking::label_of(const Answer& answer) const {
  const auto offer = std::ranges::find(offers, answer.choice, &event::Offer::id);
  return summary(takes_any_words ? answer.text : offer != offers.end() ? offer->label : answer.choice, 80);
}

bool is_passed_on(std::string_view command) { return is_one_of(command, "checkpoints revert undo redo diff keep"); }

std::optional<ChatCommand> command_of(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('/') && !text.starts_with('!')) return std::nullopt;
  const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n"));
  ChatCommand command{lowercase(word.substr(1)), std::string(trim(text.substr(word.size())))};
  if (command.name.empty() || command.name.find('/') != npos) return std::nullopt;  // A path.
  const bool is_known = is_passed_on(command.name) || is_one_of(command.name, "stop new status help");
  return is_known || text.starts_with('/') ? std::optional(command) : std::nullopt;
}

constinit const std::string_view chat_help =
    "Write what you want done. Commands start with / or !\n"
    "/stop interrupts the work\n"
    "/checkpoints lists the turns that changed files\n"
    "/revert N takes the files back to before turn N; without N, the last\n"
    "/diff shows the changes; /keep, /undo and /redo work on them\n"
    "/status names the session\n"
    "/new starts another";

std::string remark_on(const TurnEnd& end) {
  switch (end.stop) {
    case Stop::cancelled: return "Stopped.";
    case Stop::refusal: return "The model refused.";
    case Stop::length: return "The reply was cut off, as it reached the model's limit.";
    case Stop::limit: return "Stopped at a limit: " + end.error.value_or("");
    case Stop::error: return "Failed: " + end.error.value_or("");
    default: return "";
  }
}

std::string_view without_fence(std::string_view markdown) {
  const std::size_t first = markdown.find('\n'), last = markdown.rfind('\n');
  return markdown.starts_with("```") && first < last ? markdown.substr(first + 1, last - first - 1) : markdown;
}

Text attachment(std::string_view uri, std::string text) {
  boost::replace_all(text, "</attached>", "<\\/attached>");
  return {fmt::format("<attached uri=\"{}\">\n{}\n</attached>", uri, to_utf8(std::move(text)))};
}

}  // namespace tenon::gateway
