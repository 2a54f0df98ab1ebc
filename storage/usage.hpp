// What was spent, and when anything happened. It holds no text, and outlives the sessions that it counts.
//
// A row is a stretch of one turn with one model: it has no long pause in it, and its replies fall within one quarter
// of an hour, and so within one day in every time zone. A report reads these rows, and never the log.
#pragma once

#include "protocol/types/usage_methods.hpp"
#include "storage/database.hpp"

namespace tenon::storage {

// Belongs in the transaction that logs the entry. `time` is in microseconds since 1970.
void record_usage(Database& database, std::string_view session, Seq seq, const Entry& entry, std::int64_t time);

// Throws BadInput, and NotFound for a session that never was.
method::ReportUsage::Result report_usage(Database& database, const method::ReportUsage& request);

}  // namespace tenon::storage
