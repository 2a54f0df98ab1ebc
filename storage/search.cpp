#include "storage/search.hpp"

namespace tenon::storage {

void index_entry(Database& /*database*/, std::string_view /*session*/, Seq /*seq*/, const Entry& /*entry*/) {}
void unindex_session(Database& /*database*/, std::string_view /*session*/) {}

}  // namespace tenon::storage
