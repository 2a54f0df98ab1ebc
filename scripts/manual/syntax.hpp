// The command line as a tree, with what each value may be.
#pragma once

#include <string>
#include <vector>

namespace tenon::manual {

using Words = std::vector<std::string>;

struct Value {
  enum class Kind : char { text, file, folder, word };

  std::string name;  // Empty for a flag, which has no value.
  Kind kind = Kind::text;
  Words words;
};

struct Argument {
  Words names;  // Such as "--continue" and "-c". None if it is given by position.
  std::string help;
  Value value;
  bool required = false;
  bool repeats = false;

  std::string usage() const;  // Such as "--output, -o FILE" or "[SESSION]...".
};

struct Subcommand {
  std::string name;
  std::string help;
};

struct Syntax {
  std::string path;  // Such as "tenon memory add".
  std::string help;
  std::vector<Subcommand> subcommands;
  std::vector<Argument> options;
  std::vector<Argument> positionals;

  std::string usage() const;
  std::vector<Argument> described_arguments() const;
};

// `tenon` itself comes first.
std::vector<Syntax> command_line();

std::string replaced(std::string text, std::string_view from, std::string_view to);

}  // namespace tenon::manual
