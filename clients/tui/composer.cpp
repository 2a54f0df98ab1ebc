#include "clients/tui/composer.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "protocol/types/context_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

constexpr int sessions_recalled = 20;

}  // namespace

bool Composer::intercept(const Key& key) {
  if (!offers_.empty()) {
    if (const auto place = moved(key, selected_, static_cast<int>(offers_.size()))) {
      selected_ = *place;
      return true;
    }
    if (key.is("tab", "enter", "escape")) {
      const Item offer = std::exchange(offers_, {})[selected_];
      ++asked_;
      if (key.is("escape")) return true;
      offer.choose();
      if (offer.label.ends_with('/')) complete();
      return key.is("tab") || !offer.label.starts_with('/');  // Enter also runs a command.
    }
  }
  return vi && vi->press(editor, key);
}

void Composer::edit(const Key& key) {
  const std::string before = editor.text();
  if (!editor.press(key) && key.is("up", "ctrl+p", "down", "ctrl+n")) return recall(key.is("up", "ctrl+p") ? 1 : -1);
  if (editor.text() != before) return complete();
  offers_.clear();
}

void Composer::recall(int step) {
  if (recalled_ + step < -1 || recalled_ + step >= std::ssize(history())) return;
  if (recalled_ < 0) set_aside_ = editor;
  recalled_ += step;
  if (recalled_ < 0) {
    editor = set_aside_;
    return;
  }
  editor.set("");
  editor.paste(history_[recalled_]);
}

const std::vector<std::string>& Composer::history() {
  if (std::exchange(has_read_history_, true)) return history_;
  const auto sessions = session_.link.client().call(method::ListSessions{session_.cwd}).sessions;
  for (const method::SessionInfo& info : sessions | std::views::take(sessions_recalled)) {
    for (Session::Asked& asked : session_.prompts_of(info.sessionId)) {
      if (std::ranges::count(history_, asked.text) == 0) history_.push_back(std::move(asked.text));
    }
  }
  return history_;
}

Editor Composer::take() {
  const std::string text(trim(editor.unfolded()));
  std::erase(history_, text);
  if (!text.empty()) history_.insert(history_.begin(), text);
  recalled_ = -1;
  offers_.clear();
  ++asked_;
  if (vi) vi->start_inserting();
  return std::exchange(editor, {});
}

void Composer::give_back(const Editor& message) {
  if (editor.empty()) {
    editor = message;
    return;
  }
  editor.replace(0, 0, message.unfolded() + '\n');
  editor.move_to(editor.text().size());
}

void Composer::complete() {
  const std::string_view typed = std::string_view(editor.text()).substr(0, editor.caret());
  const std::size_t from = typed.find_last_of(" \n\t") + 1;
  const std::string word(typed.substr(from));
  ++asked_;
  selected_ = 0;
  if (word.starts_with('@')) return offer_files(from, word);
  offers_.clear();
  if (word.starts_with('/') && word == editor.text()) offer_commands(lowercase(word.substr(1)));
}

void Composer::offer_commands(std::string_view start) {
  auto all = commands();
  std::erase_if(all, [&](const auto& command) { return !command.name.starts_with(start); });
  for (const auto& [name, description, hint] : all) {
    const std::string word = '/' + name;
    offers_.insert(name == start ? offers_.begin() : offers_.end(),
                   {word, hint.empty() ? description : fmt::format("{}  {}", description, hint),
                    [this, word] { editor.set(word + ' '); }});
  }
}

void Composer::offer_files(std::size_t from, const std::string& word) {
  offers_.clear();
  const auto show = [this, from, asked = asked_](const method::CompleteFiles::Result& result) {
    if (asked != asked_) return;
    for (const method::FileMatch& match : result.matches) {
      offers_.push_back({match.path, "", [this, from, match] {
                           editor.replace(std::min(from, editor.caret()), editor.caret(),
                                          match.mention + (match.path.ends_with('/') ? "" : " "));
                         }});
    }
  };
  session_.link.ask(method::CompleteFiles{session_.cwd, word.substr(1)}, show, [](const rpc::RpcError&) {});
}

Lines Composer::menu(Size size) const {
  std::vector<const Item*> items(offers_.size());
  std::ranges::transform(offers_, items.begin(), [](const Item& item) { return &item; });
  Lines rows = menu_rows(items, selected_, {size.columns, std::min(size.rows / 3, 8)});
  if (rows.size() < items.size()) rows.push_back(hint_line(fmt::format("  {} of {}", selected_ + 1, items.size())));
  return rows;
}

}  // namespace tenon::tui
