// What pages log and throw, and their requests that fail, as lines for the model. No I/O.
#pragma once

#include <deque>
#include <map>

#include "protocol/types/json.hpp"

namespace tenon::browser {

class Console {
 public:
  // Any event of the DevTools protocol.
  void take(std::string_view method, Peek params);

  // For a new document. What the model has not heard of stays.
  void start_anew();

  // The first few errors and warnings since the last time.
  std::string take_problems();
  // The latest lines of any level.
  std::string take_all(std::size_t limit);

 private:
  struct Line {
    std::string text;
    bool is_problem = false;
    int times = 1;
    bool is_told = false;

    std::string shown() const;
  };

  void add(std::string_view level, const std::string& text);
  void take_traffic(std::string_view method, Peek params);

  std::deque<Line> lines_;
  std::map<std::string, std::string> requests_;  // Those under way by their ids, as "GET address".
};

// As a console shows a Runtime.RemoteObject.
std::string shown_value(Peek value);

}  // namespace tenon::browser
