#pragma once

#include <string>
#include <vector>

namespace tenon::cli {

// A table with a bar on each line. Where it is too wide, the notes go, then the bars shrink, then the names do.
class Chart {
 public:
  struct Line {
    std::vector<std::string> cells;  // A name, then figures.
    double size = 0;                 // Of the bar.
    std::string note;
  };

  void add(Line line);
  std::string draw() const;  // To fit standard output.

 private:
  std::vector<Line> lines_;
  std::vector<std::size_t> widths_;
  double largest_ = 0;
  bool has_notes_ = false;
};

}  // namespace tenon::cli
