#pragma once

#include "daemon/map/graph.hpp"

namespace tenon::map {

struct Ranking {
  std::vector<float> files;
  std::vector<float> symbols;
};

// A symbol counts by how well its name fits the task, and by how much it is used, above all by the files that fit.
Ranking rank(const Graph& graph, std::string_view task, std::string_view folder);

}  // namespace tenon::map
