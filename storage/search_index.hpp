// The full-text index. It is made from the log on worker threads, and never written in the course of a turn.
//
// Each run of entries, by rowid, has an FTS5 file of its own beside the store. So a search reads the newest first and
// stops when it has enough, and a deletion, which FTS5 would only mask, throws away just the files that it touches.
#pragma once

#include <functional>
#include <stop_token>

#include "protocol/types/conversation.hpp"
#include "storage/database.hpp"

namespace tenon::storage {

inline constexpr std::int64_t entries_per_part = 32'768;

// What can be found in an entry: messages, and the ends of calls and results.
std::string searchable_text(const Entry& entry);
// The same from a stored body. Empty if that is damaged.
std::string searchable_text(Database& store, std::string_view body);

// Brings each part up to date and visits it, newest first, while `visit` returns true. A part that is damaged or
// belongs to another store is made anew, and then `visit` may see it twice. Throws Error and Cancelled.
//
// A part has the tables words(text), whose rowids are the entries', and spans(session, first, last).
void for_each_part(Database& store, const std::stop_token& stop, const std::function<bool(Database& part)>& visit);

// Removes the files that may hold words of deleted sessions.
void remove_void_parts(Database& store);

}  // namespace tenon::storage
