// Finds tools among those that stay out of the prompt, and describes them. No I/O.
#pragma once

#include <map>

#include "protocol/types/conversation.hpp"

namespace tenon::tools {

struct Stock {
  std::vector<ToolSpec> tools;
  std::map<std::string, std::string> guides;  // For the tools whose names start so.
  std::vector<std::string> remarks;           // Why some tools are missing.
  bool is_whole = true;                       // False if waiting may bring more.
};

// In lower case, and split at whatever is no letter or digit.
std::vector<std::string> search_words(std::string_view text);

// Those that the query names exactly, or else those that hold its words, the best first. An empty query finds all.
std::vector<const ToolSpec*> find_tools(const Stock& stock, std::string_view query);

// The first few in full and the rest in a line each, in about `limit` bytes at most.
std::string describe_tools(const Stock& stock, std::string_view query, std::size_t limit);

}  // namespace tenon::tools
