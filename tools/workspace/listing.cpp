#include "tools/workspace/listing.hpp"

#include <algorithm>

namespace tenon::tools {

std::vector<Listing::Item>::const_iterator Listing::place_of(std::string_view wanted) const {
  if (items_.empty() || name(items_.back()) < wanted) return items_.end();
  return std::ranges::lower_bound(items_, wanted, {}, [this](const Item& item) { return name(item); });
}

std::optional<Listing::Item> Listing::find(std::string_view wanted) const {
  const auto place = place_of(wanted);
  return place != items_.end() && name(*place) == wanted ? std::optional(*place) : std::nullopt;
}

void Listing::set(std::string_view wanted, const std::optional<Item>& item) {
  auto place = items_.begin() + (place_of(wanted) - items_.cbegin());
  const bool known = place != items_.end() && name(*place) == wanted;
  if (item) {
    const auto start = known ? place->name : static_cast<std::uint32_t>(names_.size());
    if (!known) {
      names_.append(wanted).push_back('\0');
      place = items_.emplace(place);
    }
    *place = *item;
    place->name = start;
  } else if (known) {
    items_.erase(place);
    unused_ += wanted.size() + 1;
    if (unused_ > names_.size() / 2) compact();
  }
}

void Listing::compact() {
  std::string names;
  names.reserve(names_.size() - unused_);
  for (Item& item : items_) {
    const auto start = static_cast<std::uint32_t>(names.size());
    names.append(name(item)).push_back('\0');
    item.name = start;
  }
  names_ = std::move(names);
  unused_ = 0;
  items_.shrink_to_fit();
}

}  // namespace tenon::tools
