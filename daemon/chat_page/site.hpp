// A chat page, as its site file describes it. docs/chat-pages.md has what each key means.
#pragma once

#include <vector>

#include "protocol/types/codec.hpp"
#include "protocol/types/home.hpp"

namespace tenon::chat_page {

struct Site {
  std::string url;
  std::string input, reply;  // These and the optional ones but limit_text are CSS selectors.
  std::optional<std::string> send, busy, stop, code, ignore, sign_in, challenge, limit, limit_text;
  std::int64_t context = 32'000;
  std::size_t max_message = 30'000;
  int settle_ms = 1'000;
  int wait_seconds = 30;
  bool headless = false;

  std::string name;
  fs::path file;  // The user's, whether or not it exists.
  bool is_built_in = false;
  bool is_edited = false;  // That file exists.
};
BOOST_DESCRIBE_STRUCT(Site, (),
                      (url, input, reply, send, busy, stop, code, ignore, sign_in, challenge, limit, limit_text,
                       context, max_message, settle_ms, wait_seconds, headless))

// Of the texts of two site files, the second laid over the first. Throws BadInput.
Site parse_site(std::string_view built_in, std::string_view own);

// The built-in ones, then the user's own.
std::vector<std::string> site_names(const Home& home);

// The user's file is laid over the built-in one of its name. Throws BadInput, naming the file and the fault.
Site load_site(const Home& home, const std::string& name);

}  // namespace tenon::chat_page
