// Tells which of a page's elements is one that was seen before the page changed. No I/O.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace tenon::browser {

struct Element {
  int ref = 0;  // It stays with a node for as long as that lives, and no other gets it.
  std::string role;
  std::string name;
  std::string key;       // Its id, test id, field name or link, if it has one.
  std::string around;    // The text of its row, form or section.
  bool in_item = false;  // That is a row, a list's item or the like, which says what the element acts on.
  std::string address;   // Of its document.
  std::string frame;

  bool operator==(const Element&) const = default;
};

// The elements of `now` that may be `wanted`, which is one of `before`. It is safe to act only if there is exactly one.
std::vector<const Element*> find_again(const Element& wanted, std::span<const Element> before,
                                       std::span<const Element> now);

}  // namespace tenon::browser
