// Fills in the placeholders of a prompt. No I/O.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace tenon::extensions {

struct Piece {
  std::string text;
  bool runs = false;  // It is a shell snippet: !`command`, or a code block that opens with ```!.
};

// This comes before any filling in, so that no argument or output can become a snippet.
std::vector<Piece> pieces_of(std::string_view prompt);

// Takes the first word or quotation off `text`, and the blanks after it.
std::string take_argument(std::string_view& text);
std::vector<std::string> words_of(std::string_view text);  // The first hundred of those.

// A short file can name a long value many times.
inline constexpr std::size_t max_filling = std::size_t{24} << 20;

class Placeholders {
 public:
  void set(std::string written, std::string value) { values_[std::move(written)] = std::move(value); }
  void set_variable(std::string_view name, const std::string& value);  // As {{name}}.
  // As $ARGUMENTS, {{args}}, $ARGUMENTS[N] and $N, counting from 0, and by the names that they have.
  void set_arguments(const std::string& arguments, const std::vector<std::string>& names);

  // In one pass: what is put in is not looked at again. Anything unknown stays, and so does \$1, without its backslash.
  // Throws BadInput once all calls together have put in more than max_filling.
  std::string fill(std::string_view text);

  bool took_arguments() const { return took_arguments_; }

 private:
  std::map<std::string, std::string, std::less<>> values_;
  std::set<std::string, std::less<>> of_arguments_;
  std::size_t added_ = 0;
  bool took_arguments_ = false;
};

}  // namespace tenon::extensions
