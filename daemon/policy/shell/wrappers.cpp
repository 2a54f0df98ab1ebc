// Programs that run other commands.
#include <algorithm>
#include <array>
#include <utility>

#include "daemon/policy/shell/programs.hpp"
#include "daemon/policy/shell/script.hpp"
#include "protocol/types/words.hpp"

namespace tenon::policy {
namespace {

constexpr int max_wrappers = 8;
constexpr std::size_t max_inner_text = std::size_t{1} << 20;

struct Wrapper {
  std::string_view names;
  std::string_view flags;
  std::string_view valued;  // Options that take a value.
  int operands = 0;         // Before the command.
  bool harmless = true;     // It has no effect of its own.
};

constexpr std::array<Wrapper, 14> wrappers{{
    {"env", "-i - --ignore-environment", "-u --unset"},
    {"command time", "-p"},
    {"builtin exec nohup busybox"},
    {"nice", "", "-n --adjustment"},
    {"ionice", "-t", "-c -n"},
    {"stdbuf", "", "-i -o -e"},
    {"timeout", "--foreground --preserve-status -v --verbose", "-k -s --kill-after --signal", 1},
    {"xargs", "-0 -r -t -x -i --null --no-run-if-empty --verbose", "-n -L -P -I -d -s --max-args --max-procs"},
    {"setsid", "-f -w -c", "", 0, false},
    {"flock", "-n -s -x", "-w", 1, false},
    {"taskset chroot", "-c", "", 1, false},
    {"sudo", "-E -H -n -S -k -b -A -i -s --preserve-env", "-u -g -p --user --group", 0, false},
    {"doas", "-n", "-u", 0, false},
    {"pkexec run0", "", "--user", 0, false},
}};

bool is_assignment(const Word& word) {
  const std::size_t sign = word.text.find('=');
  return sign != std::string::npos && sign > 0 && holds_only(word.text.substr(0, sign), name_characters);
}

class Unwrapper {
 public:
  void add(Script inner, int depth) {
    script.unusual |= inner.unusual;
    script.opaque |= inner.opaque;
    script.fork_bomb |= inner.fork_bomb;
    for (Part& part : inner.parts) {
      part.depth = depth;
      part.certain &= depth == 0;
      add(part);
    }
  }

  Script script;

 private:
  void add(const Part& part) {
    const bool gets_names = part.fed_by_last && !script.parts.empty() && lists_files(script.parts.back());
    const std::size_t index = script.parts.size();
    script.parts.push_back(part);
    if (part.words.empty()) return;
    const std::string_view name = part.program();
    const Word& first = part.words[0];
    // Of a path that varies, as in $ROOT/bin/make, the name is still known.
    const bool is_named = !first.varies || (holds(first.text, "/") && holds_only(name, name_characters));
    if (part.depth == max_wrappers || !is_named || !first.pattern.empty() || first.text.empty() ||
        is_one_of(first.text, "! { } coproc function if then else elif fi do done while until for case alias")) {
      script.opaque = true;
      return;
    }
    bool wraps = false;
    if (is_one_of(name, "sh bash dash ash zsh ksh su")) {
      wraps = shell(part) && is_one_of(name, "sh bash dash");
    } else if (is_one_of(name, "eval watch trap")) {
      const Words words = part.arguments();
      const auto start = name == "eval" ? words.begin() : std::ranges::find_if(words, [](const Word& word) {
        return !word.is_option() && !holds_only(word.text, "0123456789.");
      });
      run_text({start, name == "trap" && start != words.end() ? start + 1 : words.end()}, part);
    } else if (name == "find") {
      find(part);
    } else if (const auto known = std::ranges::find_if(wrappers, [&](auto& w) { return is_one_of(name, w.names); });
               known != wrappers.end()) {
      wraps = prefix(*known, part, gets_names) && known->harmless;
    }
    script.parts[index].wraps = wraps && part.is_installed();
  }

  void run_text(Words words, const Part& outer) {
    script.opaque |= std::ranges::any_of(words, [](const Word& word) { return word.varies || !word.pattern.empty(); });
    const std::string text = joined(words);
    inner_text_ += text.size();
    if (inner_text_ > max_inner_text || script.parts.size() > max_parts) {
      script.opaque = true;
      return;
    }
    add(split_command(text), outer.depth + 1);
  }

  // True if it does nothing but run its -c.
  bool shell(const Part& part) {
    bool has_text = false;
    bool plain = true;
    const Words words = part.arguments();
    for (std::size_t n = 0; n < words.size(); ++n) {
      const std::string& text = words[n].text;
      if (is_one_of(text, "--version --help -n")) return false;
      if (words[n].is_option() || text.starts_with('+')) {
        const bool is_short = !text.starts_with("--");
        has_text |= is_short && holds(text, "c");
        script.opaque |= words[n].varies || (is_short && holds(text, "s"));
        plain &= holds_only(text, "-ceuxlo");
        if (is_short && holds_any(text, "oO")) plain &= ++n < words.size() && words[n].text == "pipefail";
      } else if (has_text) {
        run_text(words.subspan(n, 1), part);
        return plain;
      } else if (part.program() != "su") {  // A file.
        script.opaque |= text == "-" || text.starts_with("/dev/") || text.starts_with("<(");
        return false;
      }
    }
    script.opaque = true;  // It runs its input.
    return false;
  }

  void find(const Part& part) {
    const auto is_start = [](const Word& word) { return is_one_of(word.text, "-exec -execdir -ok -okdir"); };
    const auto is_end = [](const Word& word) { return word.text == ";" || word.text == "+"; };
    for (auto at = part.words.begin(); (at = std::find_if(at, part.words.end(), is_start)) != part.words.end();) {
      auto end = std::find_if(++at, part.words.end(), is_end);
      while (end != part.words.end() && end->text == "+" && end[-1].text != "{}") {
        end = std::find_if(end + 1, part.words.end(), is_end);
      }
      Part inner{.words = {at, end}, .depth = part.depth + 1};
      fill_in(inner, "{}", true);
      add(inner);
      at = end;
    }
  }

  static void fill_in(Part& part, std::string_view placeholder, bool are_files) {
    for (Word& word : part.words) {
      if (!holds(word.text, placeholder)) continue;
      word.found = are_files && word.text == placeholder;
      word.varies = true;
    }
  }

  // False if it runs no command.
  bool prefix(const Wrapper& wrapper, const Part& part, bool gets_names) {
    const std::string_view name = part.program();
    Words rest = part.arguments();
    const auto take = [&]() -> const Word& {
      script.opaque |= rest[0].varies && !is_assignment(rest[0]);
      return std::exchange(rest, rest.subspan(1))[0];
    };
    std::string placeholder;
    while (!rest.empty() && rest[0].text.starts_with('-')) {
      const std::string& option = take().text;
      if (option == "--") break;
      if (is_one_of(option, "--help --version") || (name == "command" && is_one_of(option, "-v -V"))) return false;
      const std::string key = option.substr(0, option.starts_with("--") ? option.find('=') : 2);
      if (is_one_of(key, wrapper.valued)) {
        const std::string value = key != option || rest.empty() ? option.substr(key.size()) : take().text;
        if (key == "-I") placeholder = value;
      } else if (!is_one_of(option, wrapper.flags) && !(name == "nice" && holds_only(option, "-0123456789"))) {
        script.opaque = true;
      }
      if (option == "-i") placeholder = "{}";
    }
    for (int n = 0; n < wrapper.operands && !rest.empty(); ++n) take();
    Part inner{.certain = part.certain && is_one_of(name, "command builtin"), .depth = part.depth + 1};
    while (!rest.empty() && is_assignment(rest[0])) inner.assignments.push_back(take().text);
    if (rest.empty()) return false;
    script.opaque |= rest[0].is_option();
    inner.words.assign(rest.begin(), rest.end());
    if (name == "xargs" && placeholder.empty()) inner.words.push_back({"...", "", true, gets_names});
    if (name == "xargs" && !placeholder.empty()) fill_in(inner, placeholder, gets_names);
    add(inner);
    return true;
  }

  std::size_t inner_text_ = 0;  // The bytes of all that run_text was given.
};

}  // namespace

Script read_script(std::string_view command) {
  Unwrapper unwrapper;
  unwrapper.add(split_command(command), 0);
  return std::move(unwrapper.script);
}

}  // namespace tenon::policy
