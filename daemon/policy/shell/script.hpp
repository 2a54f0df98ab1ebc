// A shell command, taken apart into the simple commands that it would run. No I/O.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace tenon::policy {

struct Word {
  std::string text;     // Without quotes. A leading "~" is the home folder. What varies is left as it was written.
  std::string pattern;  // For glob(3), if it has wildcards.
  bool varies = false;  // Its value is known only when the command runs.
  bool found = false;   // It varies, but stands for a pipe, a commit, or files that `find` or the like has listed.

  bool is_option() const { return text.size() > 1 && text[0] == '-'; }
};

using Words = std::span<const Word>;

struct Redirect {
  Word file;
  bool writes = false;
};

struct Part {
  std::vector<Word> words;               // None where it only sets variables or opens files.
  std::vector<std::string> assignments;  // As "NAME=value".
  std::vector<Redirect> redirects;
  bool certain = false;      // It runs in the shell itself, whatever became of the parts before it.
  bool fed_by_last = false;  // Its input is all of the output of the part before it, and nothing else.
  bool has_input = false;    // From a pipe, a file or a here-document.
  bool wraps = false;        // It does nothing but run the deeper parts that follow it, as `env` and `sh -c` do.
  int depth = 0;

  // The name of its program without the folder, or nothing.
  std::string_view program() const;
  // False for a program that only shares the name of a known one, such as ./ls.
  bool is_installed() const;
  Words arguments() const { return Words(words).subspan(words.empty() ? 0 : 1); }
};

// Past this many parts, loops are not unrolled and inner shells not read, as each within another multiplies them.
inline constexpr std::size_t max_parts = 10'000;

struct Script {
  std::vector<Part> parts;
  bool unusual = false;  // It has syntax whose effects the parts do not tell, such as arithmetic or a function.
  bool opaque = false;   // It may run commands that are not among the parts.
  bool fork_bomb = false;
};

// With what each wrapper runs, such as `env`, `sh -c`, `xargs` and `find -exec`.
Script read_script(std::string_view command);

// Without that.
Script split_command(std::string_view command);

// The words' texts, a space apart.
std::string joined(Words words);

}  // namespace tenon::policy
