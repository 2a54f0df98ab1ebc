// A field of a form that a server wants filled in, as a question and its answer.
#pragma once

#include <optional>
#include <vector>

#include "protocol/types/json.hpp"

namespace tenon::tools::mcp {

class Field {
 public:
  // The schema must outlive it.
  Field(std::string key, Peek schema, bool required);

  std::string question() const;
  std::vector<std::string> choices() const;

  // A choice may be given by its number. For no answer it is the default, which may be null.
  // Throws BadInput, with words for the user.
  json::value value_of(std::string_view answer) const;

  const std::string key;
  const bool required;

 private:
  json::value chosen(std::string_view answer) const;
  json::value number(std::string_view answer) const;
  void check_range(double amount, std::string_view least, std::string_view most, std::string_view unit) const;

  Peek schema_;
  std::vector<std::pair<std::string, json::value>> options_;  // By their labels.
};

// Nothing if it has too many fields or choices to ask.
std::optional<std::vector<Field>> fields_of(Peek schema);

}  // namespace tenon::tools::mcp
