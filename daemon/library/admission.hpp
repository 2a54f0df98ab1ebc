// What may enter the store of a log that was made elsewhere.
#pragma once

#include "daemon/library/archive.hpp"

namespace tenon::library {

// The conversation alone, after `settings` and numbered anew. Its own settings, approvals, system text, notes,
// signed reasoning and record of the files it has read stay behind.
// Throws BadInput, naming the entry, unless a provider would accept every branch. It decodes images, so it may be slow.
std::vector<Record> admitted(std::vector<Record> records, const std::vector<Setting>& settings);

}  // namespace tenon::library
