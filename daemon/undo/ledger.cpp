#include "daemon/undo/ledger.hpp"

#include <map>

#include "storage/store.hpp"

namespace tenon::undo {

std::vector<Change> Ledger::changes(Seq turn) const {
  std::vector<Change> all;
  if (!store_.exists()) return all;
  const Store::Access database = store_.open();
  storage::Rows rows = database->query(
      "SELECT id, iif(place, place, id), turn, path, old_mode, old_hash, new_mode, new_hash, doubt, standing, idle,"
      " time, sharing, by_command FROM changes WHERE session = ? AND turn BETWEEN ? AND ? ORDER BY 2 DESC, 1 DESC",
      session_, turn, turn == 0 ? INT64_MAX : turn);
  while (rows.next()) {
    all.push_back({rows.integer(0), rows.integer(1), rows.integer(2), rows.text(3), version_at(rows, 4),
                   version_at(rows, 6), Doubt(rows.integer(8)), Standing(rows.integer(9)), rows.integer(10) != 0,
                   rows.integer(11), rows.integer(12), rows.integer(13) != 0});
  }
  return all;
}

std::vector<Uncovered> Ledger::uncovered() const {
  std::vector<Uncovered> all;
  if (!store_.exists()) return all;
  const Store::Access database = store_.open();
  for (auto rows =
           database->query("SELECT turn, path, gap, time, lost FROM gaps WHERE session = ? ORDER BY turn", session_);
       rows.next();) {
    all.push_back({rows.integer(0), rows.text(1), Gap(rows.integer(2)), rows.integer(3) != 0, rows.integer(4) != 0});
  }
  return all;
}

std::int64_t Ledger::add(const Change& change) {
  const Store::Access database = store_.open();
  database->run("INSERT INTO changes VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", change.id,
                change.place, change.turn, change.path, change.before.mode, change.before.hash, change.after.mode,
                change.after.hash, number_of(change.doubt), number_of(change.standing), change.idle, change.time,
                change.sharing, change.by_command, session_);
  storage::Rows rows = database->query("SELECT last_insert_rowid()");
  rows.next();
  return rows.integer(0);
}

void Ledger::update(const Change& change) {
  store_.transaction([&] {
    remove(change.id);
    if (change.before != change.after) add(change);
  });
}

void Ledger::remove(std::int64_t id) { store_.open()->run("DELETE FROM changes WHERE id = ?", id); }

bool Ledger::add(const Uncovered& uncovered) {
  const Store::Access database = store_.open();
  const auto& [turn, path, gap, counts, lost] = uncovered;
  const bool known = database
                         ->query("SELECT 1 FROM gaps WHERE session = ? AND turn = ? AND path = ? AND gap = ?", session_,
                                 turn, path, number_of(gap))
                         .next();
  // What the turn itself made is no loss, so `counts` stays as it first was.
  database->run("INSERT INTO gaps VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET lost = excluded.lost AND time",
                session_, turn, path, number_of(gap), counts ? storage::now() : 0, lost);
  return !known;
}

void Ledger::cast_doubt(Seq turn, std::int64_t since, Doubt doubt) {
  store_.open()->run(
      "UPDATE changes SET doubt = ? WHERE session = ? AND turn = ? AND time >= ? AND by_command AND doubt = 0"
      " AND iif(?, old_mode = 0 OR new_mode = 0, old_mode = 0 AND new_hash != '')",
      number_of(doubt), session_, turn, since, doubt == Doubt::split);
}

void Ledger::own_up(Seq turn) {
  store_.open()->run("UPDATE gaps SET time = 0 WHERE session = ? AND turn = ?", session_, turn);
}

std::int64_t Ledger::latest(bool undone) const {
  const Store::Access database = store_.open();
  storage::Rows rows = database->query(
      "SELECT max(time) FROM (SELECT time FROM changes WHERE session = ?1 AND standing BETWEEN ?2 AND ?3"
      " UNION ALL SELECT time FROM gaps WHERE session = ?1 AND ?2 = 0)",
      session_, number_of(undone ? Standing::undone : Standing::pending),
      number_of(undone ? Standing::undone : Standing::kept));
  return rows.next() ? rows.integer(0) : 0;
}

void Ledger::tidy(Seq turn) {
  store_.transaction([&] {
    std::map<std::string, Change> later;
    for (Change& change : changes(turn)) {
      if (!change.in_force()) continue;
      Change& next = later[change.path];
      if (next.id != 0 && next.before == change.after && next.standing == change.standing &&
          next.doubt == change.doubt) {
        remove(change.id);
        next.before = std::move(change.before);
        if (next.sharing != change.sharing) next.sharing = 0;
        update(next);
      } else {
        next = std::move(change);
      }
    }
  });
}

bool Ledger::is_news(const std::string& path, const std::string& seen, const std::string& now) {
  const std::string change = seen + now;
  const Store::Access database = store_.open();
  if (database->query("SELECT 1 FROM told WHERE session = ? AND path = ? AND change = ?", session_, path, change)
          .next()) {
    return false;
  }
  database->run("INSERT OR REPLACE INTO told VALUES (?, ?, ?)", session_, path, change);
  return true;
}

void Ledger::forget() {
  const Store::Access database = store_.open();
  database->transaction([&] {
    // What it wrote goes from the baselines too, until they next look at those files.
    database->run(
        "UPDATE files SET hash = '', size = 0, gap = ?2 WHERE hash IN"
        " (SELECT new_hash FROM changes WHERE session = ?1 AND new_hash != '')",
        session_, number_of(Gap::late));
    for (const char* sql : {"DELETE FROM changes WHERE session = ?", "DELETE FROM gaps WHERE session = ?",
                            "DELETE FROM told WHERE session = ?", "DELETE FROM users WHERE session = ?"}) {
      database->run(sql, session_);
    }
  });
}

}  // namespace tenon::undo
