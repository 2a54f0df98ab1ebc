#include "clients/tui/panels/question.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "clients/cli/questions.hpp"
#include "clients/cli/spelling.hpp"
#include "clients/tui/layout/cards.hpp"
#include "clients/tui/layout/markdown.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

constexpr int margin = 2;

}  // namespace

Question::Question(const rpc::Message& request)
    : id_(request.id.value_or(nullptr)), is_inquiry_(request.method != "session/request_permission") {
  is_inquiry_ ? read_inquiry(Peek(request.body)["_meta"]["tenon"]) : read_permission(Peek(request.body));
}

void Question::read_permission(Peek params) {
  Call call;
  call.update(params["subject"]["toolCall"]);
  const std::string_view title = params["title"].text();
  std::string_view details = params["description"].text();
  title_ = call.command.empty() ? cli::spelled_out(title) : "Run this command";
  if (!title_.ends_with('?')) title_ += '?';
  if (!call.command.empty()) body_ = command_lines(call.command, "");
  if (const std::size_t at = details.find(call.command);
      !call.command.empty() && at != std::string_view::npos && (at == 0 || details[at - 1] == '\n')) {
    append(body_, lines_of(cli::spelled_out(trim(details.substr(0, at))), {Ink::warning}));
    details = details.substr(at + call.command.size());
  }
  if (call.kind == "switch_mode") {
    plan_ = details;
  } else if (!title.ends_with(details)) {
    append(body_, lines_of(cli::spelled_out(trim(details)), {call.id.empty() ? Ink::plain : Ink::warning}));
  }
  append(body_, patch_lines(call, Detail::whole));
  for (const json::value& option : params["options"].items()) {
    choices_.push_back({cli::spelled_out(Peek(option)["name"].text())});
    lasts_.push_back(Peek(option)["kind"].text() == "allow_always");
    ids_.emplace_back(Peek(option)["optionId"].text());
  }
}

void Question::read_inquiry(Peek inquiry) {
  title_ = "The model asks";
  for (const json::value& choice : inquiry["choices"].items()) choices_.push_back({std::string(Peek(choice).text())});
  body_ = markdown(inquiry["question"].text(), 72);
  if (!choices_.empty()) choices_.push_back({"Something else…"});
}

Lines Question::take_overflow(Size size) {
  if (!plan_.empty()) return markdown(std::exchange(plan_, {}), size.columns);
  const std::ptrdiff_t rows = std::ssize(wrap(body_, size.columns - margin));
  if (rows <= std::max<std::ptrdiff_t>(size.rows - std::ssize(choices_) - 10, 2)) return {};
  Lines all{title_line(title_)};
  append(all, std::exchange(body_, {Line(fmt::format("Read all {} lines above.", rows), {Ink::warning}, Flow::clip)}));
  return all;
}

Frame Question::view(Size size) {
  const int columns = size.columns - margin;
  Frame card{wrap(Line(title_, {Ink::plain, bold}), columns)};
  append(card.rows, wrap(body_, columns));
  card.rows.emplace_back();
  for (int n = 0; n < std::ssize(choices_); ++n) {
    const bool is_selected = focused && n == selected_;
    const Style style = is_selected ? Style{Ink::accent, bold} : Style{focused ? Ink::plain : Ink::dim};
    append(card.rows,
           wrap(Line(fmt::format("{} {}. {}", is_selected ? "❯" : " ", n + 1, choices_[n].label), style).hanging(5),
                columns));
  }
  const char* hint = is_inquiry_ ? "enter answers · tab writes another answer · esc skips"
                                 : "enter chooses · tab adds a note · esc declines";
  if (focused && is_writing()) {
    card.add(words_.view(Line(is_inquiry_ ? "  Answer: " : "  Note: ", {Ink::accent}), {columns, 3}));
    hint = choices_.empty() ? "enter answers · esc skips" : "enter answers · esc goes back";
  }
  card.rows.push_back(focused ? hint_line(hint) : Line("alt+a to answer", {Ink::warning}));
  for (Line& row : card.rows) {
    Line framed("┃ ", {focused ? Ink::accent : Ink::dim});
    framed.fill = row.fill;
    row = framed.add(row);
  }
  if (card.caret) card.caret->column += margin;
  Frame frame{{Line()}};
  frame.add(card);
  return frame;
}

void Question::answer(int choice, const std::string& words) {
  if (is_inquiry_) {
    result = cli::inquiry_result(is_writing() ? words : choices_[choice].label);
    return;
  }
  const std::string_view id = choice < 0 || ids_.empty() ? event::Answer::reject : std::string_view(ids_[choice]);
  result = cli::permission_result({std::string(id), words});
  if (choice >= 0 && !ids_.empty() && lasts_[choice]) lasting_choice = choices_[choice].label;
}

bool Question::press(const Key& key) {
  const int count = static_cast<int>(choices_.size());
  const int number = key.kind == Key::Kind::text && !is_writing() ? key.text[0] - '1' : -1;
  const bool is_number = number >= 0 && number < std::min(count, 9);
  const std::string before = std::exchange(digits, "");
  if (is_number) {
    selected_ = number;
    digits = before + key.text;
  } else if (key.is("escape") && writing_) {
    writing_ = false;
  } else if (key.is("escape")) {
    is_inquiry_ ? static_cast<void>(result = json::object{{"action", "decline"}}) : answer(-1, "");
  } else if (key.is("tab")) {
    writing_ = !writing_;
  } else if (key.is("enter")) {
    if (is_inquiry_ && selected_ == count - 1) writing_ = true;
    if (!is_inquiry_ || !is_writing() || !words_.empty()) answer(selected_, is_writing() ? words_.unfolded() : "");
  } else if (const auto place = moved(key, selected_, count)) {
    selected_ = *place;
  } else if (is_writing()) {
    return words_.press(key);
  } else {
    digits = before;
    selected_ = 0;
    return false;
  }
  return true;
}

}  // namespace tenon::tui
