#pragma once

#include <vector>

#include "tools/workspace/index.hpp"

namespace tenon::tools {

// One folder's entries in order of name, at 16 bytes each and their names.
class Listing {
 public:
  struct Item {
    Stamp stamp;
    std::uint32_t name = 0;
    Index::Kind kind = Index::Kind::file;
    bool matched = false;  // By an ignore rule. If git tracks it, it is not ignored all the same.
    bool ignored = false;
    std::uint8_t reports = 0;

    bool is_entered() const { return kind == Index::Kind::folder && !ignored; }
  };

  const std::vector<Item>& items() const { return items_; }
  std::string_view name(const Item& item) const { return names_.c_str() + item.name; }

  std::optional<Item> find(std::string_view wanted) const;
  void set(std::string_view wanted, const std::optional<Item>& item);
  void compact();

 private:
  std::vector<Item>::const_iterator place_of(std::string_view wanted) const;

  std::vector<Item> items_;
  std::string names_;       // Each ends in a NUL.
  std::size_t unused_ = 0;  // Bytes of them.
};

}  // namespace tenon::tools
