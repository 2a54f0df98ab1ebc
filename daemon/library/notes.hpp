// Choosing notes, and showing them to the model.
#pragma once

#include "protocol/types/memory_methods.hpp"

namespace tenon::session {
class Secrets;
}

namespace tenon::library {

using Notes = std::vector<method::MemoryNote>;

// Those that hold the words, or match the regular expression in any letter case. Throws BadInput.
Notes matching(Notes notes, const std::string& query, bool regex);

// A line for each, oldest first, in at most `limit` bytes. The older ones that do not fit are folded into lines that
// give a range of ids and their most frequent words; the older a fold, the more it holds.
std::string folded(const Notes& notes, std::size_t limit);

// Throws BadInput if the text of a note holds one.
void refuse_keys(const session::Secrets& secrets, std::string_view text);

}  // namespace tenon::library
