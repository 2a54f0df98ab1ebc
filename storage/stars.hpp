// Replies that the user has marked.
#pragma once

#include "protocol/types/library_methods.hpp"
#include "storage/store.hpp"

namespace tenon::storage {

// The last reply with text whose id starts with `message`, or without that the current branch's last.
// Returns its id. Throws NotFound.
std::string set_star(Store& store, std::string_view session, const std::optional<std::string>& message, bool starred);

// Newest first. An empty `session` stands for all.
std::vector<method::Star> stars(Store& store, std::string_view session);

}  // namespace tenon::storage
