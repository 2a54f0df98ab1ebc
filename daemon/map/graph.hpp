#pragma once

#include "daemon/map/source.hpp"

namespace tenon::map {

// Which definitions each file uses. Names are matched without types, so a link has a weight: high if the file imports
// the definer, and low if only the name fits. Files and symbols are numbered through the whole project.
struct Graph {
  explicit Graph(std::vector<std::shared_ptr<const Source>> all);

  struct Link {
    std::uint32_t to = 0;
    float weight = 0;
  };
  struct Uses {
    std::vector<Link> symbols;
    std::vector<Link> imports;  // To files.
    float weight = 0;           // Of both.
  };

  std::vector<std::shared_ptr<const Source>> sources;
  std::vector<std::uint32_t> first_symbol;  // Of each file, and then their number.
  std::vector<std::uint32_t> file_of;       // Each symbol.
  std::vector<Uses> uses;                   // Of each file.
};

}  // namespace tenon::map
