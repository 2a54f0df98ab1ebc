// What the model has been shown of a session's pages, and the way from its references to elements.
#pragma once

#include <deque>

#include "daemon/browser/likeness.hpp"
#include "daemon/browser/step.hpp"

namespace tenon::browser {

// A tab at one moment, with its frames.
struct Snapshot {
  std::string title;
  std::string address;
  std::string text;
  std::vector<Element> elements;
  std::map<std::string, Element> holders;  // The iframe element of each frame but the main one.
};

struct Target {
  int ref = 0;
  std::string frame;
  std::vector<Element> holders;  // From the inside out.
};

class Sight {
 public:
  const Snapshot& look(Step& step);  // Valid until the next look.

  // `reply` counts the model's replies: of two calls in one, the second knows nothing of what the first has shown.
  void remember(const Snapshot& snapshot, std::int64_t reply);

  // The element that the model means, which may have another reference by now. Throws Error rather than guess.
  Target locate(Step& step, int ref, std::int64_t reply);
  Target locate(Step& step, const std::string& selector);

  // What has changed since the last time, or the whole where that says it better.
  std::string changes_in(const Snapshot& snapshot, bool whole, std::size_t limit);

 private:
  void add_frame(Step& step, const std::string& frame, int depth, Snapshot& snapshot, std::string& text);

  struct Seen {
    std::int64_t reply = 0;
    std::vector<Element> elements;
  };
  std::deque<Seen> seen_;  // The latest first.
  Snapshot latest_;
  std::string shown_;
  int next_ref_ = 1;
};

// The lines from `first` on, counted from 1, that hold `words`. It says where to go on if `limit` ends it.
std::string excerpt(std::string_view text, std::size_t first, std::string_view words, std::size_t limit);

}  // namespace tenon::browser
