#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "daemon/map/cache.hpp"
#include "daemon/map/graph.hpp"

namespace tenon::map {

// A project's tags, shared by its sessions. So it may hold files that a view must not show.
class Atlas {
 public:
  struct Current {
    std::shared_ptr<const Graph> graph;
    std::string gaps;
  };

  // Reads the files that have changed. Blocks. Throws Cancelled.
  Current refresh(const View& view);

 private:
  void load(const Cache& cache);
  void keep(File file, tools::Tags tags);

  std::mutex mutex_;
  boost::unordered_flat_map<std::string, std::shared_ptr<const Source>> sources_;
  std::shared_ptr<const Graph> graph_;
};

}  // namespace tenon::map
