#include "clients/tui/input/vi.hpp"

#include <algorithm>
#include <charconv>
#include <tuple>

namespace tenon::tui {
namespace {

bool is_one_of(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

// 0 for space. For W, B and E all else is of one class.
int class_at(const Editor& editor, std::size_t place, bool big) {
  if (place >= editor.text().size() || is_one_of(editor.text()[place], " \t\n")) return 0;
  return big || is_word_byte(editor.text()[place]) ? 1 : 2;
}

std::size_t run_end(const Editor& editor, std::size_t place, int kind, bool big) {
  while (place < editor.text().size() && class_at(editor, place, big) == kind) ++place;
  return place;
}

std::size_t run_start(const Editor& editor, std::size_t place, int kind, bool big) {
  while (place > 0 && class_at(editor, place - 1, big) == kind) --place;
  return place;
}

std::size_t word_end(const Editor& editor, std::size_t at, bool big) {
  return run_end(editor, at, class_at(editor, at, big), big);
}

std::size_t find_in_line(const Editor& editor, std::size_t at, std::string_view motion) {
  const bool forward = is_one_of(motion[0], "ft");
  const std::size_t found = forward ? editor.text().find(motion.substr(1), editor.after(at))
                                    : editor.text().rfind(motion.substr(1), editor.before(at));
  if (found >= editor.line_end(at) || found < editor.line_start(at)) return at;
  return motion[0] == 't' ? editor.before(found) : (motion[0] == 'T' ? editor.after(found) : found);
}

std::size_t step(const Editor& editor, std::size_t at, std::string_view motion) {
  const bool big = is_one_of(motion[0], "WBE");
  switch (big ? motion[0] - 'A' + 'a' : motion[0]) {
    case 'h': return std::max(editor.before(at), editor.line_start(at));
    case ' ':
    case 'l': return std::min(editor.after(at), editor.line_end(at));
    case '0': return editor.line_start(at);
    case '^': return std::min(run_end(editor, editor.line_start(at), 0, true), editor.line_end(at));
    case '$': return editor.line_end(at);
    case 'j': return std::min(editor.line_end(at) + 1, editor.text().size());
    case 'k': return editor.line_start(editor.before(editor.line_start(at)));
    case 'g': return 0;
    case 'G': return editor.line_start(editor.text().size());
    case 'w': return run_end(editor, word_end(editor, at, big), 0, big);
    case 'e': return std::max(editor.before(word_end(editor, run_end(editor, editor.after(at), 0, big), big)), at);
    case 'b':
      at = run_start(editor, at, 0, big);
      return at == 0 ? 0 : run_start(editor, at, class_at(editor, at - 1, big), big);
    default: return is_one_of(motion[0], "fFtT") ? find_in_line(editor, at, motion) : at;
  }
}

std::size_t target(const Editor& editor, int count, std::string_view motion) {
  std::size_t at = editor.caret();
  for (; count > 0; --count) at = step(editor, at, motion);
  return at;
}

int take_count(std::string_view& command) {
  int count = 1;
  if (!command.empty() && is_one_of(command[0], "123456789"))
    command = {std::from_chars(command.begin(), command.end(), count).ptr, command.end()};
  return std::min(count, 999);
}

bool needs_more(std::string_view command, std::string_view prefixes) {
  return command.empty() || (command.size() == 1 && is_one_of(command[0], prefixes));
}

// The range of "iw", "a(", "i'" and the like.
std::pair<std::size_t, std::size_t> text_object(const Editor& editor, bool around, char kind) {
  const std::size_t at = editor.caret();
  if (is_one_of(kind, "wW")) {
    const bool big = kind == 'W';
    const std::size_t end = word_end(editor, at, big);
    return {run_start(editor, at, class_at(editor, at, big), big), around ? run_end(editor, end, 0, big) : end};
  }
  constexpr std::string_view pairs = "()[]{}<>\"\"''``";
  const std::size_t pair = pairs.find(kind) & ~std::size_t{1};
  if (pair >= pairs.size()) return {at, at};
  const std::size_t open = editor.text().rfind(pairs[pair], at),
                    close = editor.text().find(pairs[pair + 1], std::max(at, open + 1));
  if (open == std::string::npos || close == std::string::npos) return {at, at};
  return around ? std::pair(open, close + 1) : std::pair(open + 1, close);
}

}  // namespace

void Vi::insert_at(Editor& editor, std::size_t place) {
  editor.move_to(place);
  inserting_ = true;
}

// Whole lines are kept with a last newline.
void Vi::put(Editor& editor, bool after) const {
  const std::string text = editor.last_cut;
  if (!text.ends_with('\n')) {
    editor.move_to(target(editor, after ? 1 : 0, "l"));
    editor.insert(text);
    return editor.move_to(target(editor, 1, "h"));
  }
  const std::size_t place = target(editor, 1, after ? "$" : "0");
  editor.replace(place, place, after ? '\n' + text.substr(0, text.size() - 1) : text);
  editor.move_to(after ? place + 1 : place);
}

bool Vi::operate(Editor& editor, char verb, int count, std::string_view object) {
  count *= take_count(object);
  if (needs_more(object, "fFtTgia")) return false;
  const bool by_lines = object[0] == verb || is_one_of(object[0], "jkgG");
  std::size_t from = editor.caret(),
              to = object[0] == verb ? target(editor, count - 1, "j") : target(editor, count, object);
  if (is_one_of(object[0], "ia")) std::tie(from, to) = text_object(editor, object[0] == 'a', object[1]);
  if (is_one_of(object[0], "eEft") && to != from) to = editor.after(to);
  if (is_one_of(object[0], "wW"))
    to = verb == 'c' ? std::max(run_start(editor, to, 0, true), from) : std::min(to, editor.line_end(from));
  if (from > to) std::swap(from, to);
  if (by_lines) std::tie(from, to) = std::pair(editor.line_start(from), editor.line_end(to));
  if (from < to || by_lines) editor.last_cut = editor.text().substr(from, to - from) + (by_lines ? "\n" : "");
  if (by_lines && verb == 'd') to < editor.text().size() ? ++to : from = editor.before(from);
  verb == 'y' ? editor.move_to(from) : editor.replace(from, to, "");
  inserting_ = verb == 'c';
  return true;
}

bool Vi::run(Editor& editor, std::string_view command) {
  const int count = take_count(command);
  if (needs_more(command, "fFtTgr")) return false;
  const std::size_t at = editor.caret();
  switch (command[0]) {
    case 'c':
    case 'd':
    case 'y': return operate(editor, command[0], count, command.substr(1));
    case 'x': return operate(editor, 'd', count, "l");
    case 'X': return operate(editor, 'd', count, "h");
    case 's': return operate(editor, 'c', count, "l");
    case 'S': return operate(editor, 'c', count, "c");
    case 'D': return operate(editor, 'd', 1, "$");
    case 'C': return operate(editor, 'c', 1, "$");
    case 'i': insert_at(editor, at); break;
    case 'a': insert_at(editor, step(editor, at, "l")); break;
    case 'I': insert_at(editor, step(editor, at, "^")); break;
    case 'A': insert_at(editor, editor.line_end(at)); break;
    case 'o':
    case 'O': {
      const std::size_t place = step(editor, at, command[0] == 'o' ? "$" : "0");
      editor.replace(place, place, "\n");
      insert_at(editor, command[0] == 'o' ? place + 1 : place);
      break;
    }
    case 'r':
      if (at < editor.line_end(at)) editor.replace(at, editor.after(at), command.substr(1));
      editor.move_to(at);
      break;
    case 'p':
    case 'P': put(editor, command[0] == 'p'); break;
    case 'u': editor.undo(); break;
    case 'j':
    case 'k':
      for (int n = 0; n < count; ++n) editor.move_by_row(command[0] == 'j');
      break;
    default: editor.move_to(target(editor, count, command));
  }
  return true;
}

bool Vi::press(Editor& editor, const Key& key) {
  // Escape and a quick next key look like Alt.
  const bool is_alt = key.kind == Key::Kind::named && key.text.starts_with("alt+") && key.text.size() == 5;
  if (inserting_) {
    if (!key.is("escape") && !is_alt) return false;
    inserting_ = false;
    editor.move_to(step(editor, editor.caret(), "h"));
    if (!is_alt) return true;
  }
  if (key.is("ctrl+r")) {
    editor.redo();
    return true;
  }
  if (key.kind != Key::Kind::text && !is_alt) return !std::exchange(pending_, "").empty();
  pending_ += key.text.substr(is_alt ? 4 : 0);
  if (run(editor, pending_)) pending_.clear();
  if (!inserting_ && editor.caret() == editor.line_end(editor.caret()))
    editor.move_to(step(editor, editor.caret(), "h"));
  return true;
}

}  // namespace tenon::tui
