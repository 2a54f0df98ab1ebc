#pragma once

#include <algorithm>
#include <vector>

#include "protocol/types/json.hpp"
#include "tests/support/model/http_server.hpp"

namespace tenon::test {

enum class Format { anthropic, chat, responses, gemini };

// A request that the scripted model accepted, in no format's terms. The lists cover the whole history, in order.
struct Request {
  struct Call {
    std::string id;
    std::string name;
    json::value arguments;
  };
  struct Result {
    std::string call;
    std::string text;
    bool failed = false;  // Only Anthropic and Gemini say.
  };

  HttpRequest http;
  json::value body;
  Format format = Format::anthropic;
  std::string model;
  std::string key;
  std::string system;
  std::vector<std::string> tools;
  std::vector<std::string> user_texts;
  std::vector<std::string> assistant_texts;
  std::vector<std::string> thoughts;
  std::vector<Call> calls;
  std::vector<Result> results;
  int images = 0;

  // The prompt as a provider's cache sees it: tools, system text, then each block, without cache markers.
  std::vector<std::string> prompt;

  // As reported in the reply. What is cached is the latest earlier prompt that this one extends.
  std::int64_t input_tokens = 0;
  std::int64_t cached_tokens = 0;

  const Result& last_result() const { return results.at(results.size() - 1); }

  // All that the user's turns say, a line apart.
  std::string user_text() const;

  // Whether this prompt starts with the whole of that one.
  bool extends(const Request& earlier) const {
    return std::ranges::mismatch(earlier.prompt, prompt).in1 == earlier.prompt.end();
  }
};

}  // namespace tenon::test
