// The full-text index of all sessions.
#pragma once

#include "protocol/types/conversation.hpp"
#include "storage/database.hpp"

namespace tenon::storage {

// Both are part of the transaction that adds the entry, or that removes the session and has not yet touched it.
void index_entry(Database& database, std::string_view session, Seq seq, const Entry& entry);
void unindex_session(Database& database, std::string_view session);

}  // namespace tenon::storage
