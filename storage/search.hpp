// Searching all sessions.
#pragma once

#include <functional>
#include <stop_token>

#include "protocol/types/conversation.hpp"
#include "storage/database.hpp"

namespace tenon::method {
struct Hit;
}

namespace tenon::storage {

struct SearchScope {
  std::function<bool(const std::string& cwd)> takes_folder;  // If empty, all.
  std::string session;                                       // If not empty, only this one.
  std::string asker;                                         // A session whose entries from `asked_at` on are left out.
  Seq asked_at = 0;
  std::size_t limit = 20;
};

// The newest hits; of each session at most three, unless only one is searched. It opens the store by itself and may
// take long, as it first indexes what is new, so it belongs on a worker. Throws BadInput, Error and Cancelled.
std::vector<method::Hit> search(const fs::path& store, std::string_view typed, const SearchScope& scope,
                                const std::stop_token& stop);

// Drops its stars and voids its parts of the index. For the transaction that removes it, before its entries go.
void unindex_session(Database& database, std::string_view session);

}  // namespace tenon::storage
