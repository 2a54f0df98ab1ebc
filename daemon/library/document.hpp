// A session for people to read.
#pragma once

#include "daemon/library/archive.hpp"

namespace tenon::library {

// One thing that was said or done. It points into its archive.
struct Passage {
  enum class Kind : char { prompt, reasoning, reply, call, notice };

  Kind kind = Kind::notice;
  std::string heading;
  std::string text;  // Printable. Markdown in a reply.
  bool failed = false;
  bool starred = false;
  std::string command;
  std::string diff;
  std::vector<const Media*> media;
};

std::vector<Passage> passages_of(const Archive& archive);

// Its folder, date and models.
std::string byline_of(const Archive& archive);

std::string to_markdown(const Archive& archive);

// One page that loads nothing and runs nothing.
std::string to_html(const Archive& archive);

}  // namespace tenon::library
