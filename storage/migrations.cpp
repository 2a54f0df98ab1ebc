#include "storage/migrations.hpp"

#include <array>

#include <fmt/format.h>

#include "protocol/types/error.hpp"

namespace tenon::storage {
namespace {

constexpr std::array<std::string_view, 2> steps{
// clang-format off
#include "sessions.sql.inc"
#include "models.sql.inc"
#include "library.sql.inc"
    ,
#include "family.sql.inc"
#include "automation.sql.inc"
#include "gateway.sql.inc"
    // clang-format on
};

std::int64_t version_of(Database& database) {
  Rows rows = database.query("PRAGMA user_version");
  rows.next();
  return rows.integer(0);
}

}  // namespace

std::span<const std::string_view> migrations() { return steps; }

void migrate(Database& database, std::span<const std::string_view> steps) {
  std::int64_t version = version_of(database);
  if (version < 0 || version > std::ssize(steps)) {
    throw Error(
        fmt::format("{} was written by a newer tenon (store version {}; this one reads up to {}). Upgrade tenon.",
                    database.path().native(), version, steps.size()));
  }
  for (; version < std::ssize(steps); ++version) {
    database.transaction(
        [&] { database.run_script(fmt::format("{};PRAGMA user_version = {}", steps[version], version + 1)); });
  }
}

}  // namespace tenon::storage
