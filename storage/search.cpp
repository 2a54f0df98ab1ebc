#include "storage/search.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "protocol/types/library_methods.hpp"
#include "storage/search_index.hpp"
#include "storage/words.hpp"

namespace tenon::storage {
namespace {

using method::Hit;

constexpr int hits_per_session = 3;
constexpr std::int64_t second = 1'000'000;

class Search {
 public:
  Search(const fs::path& store, std::string_view typed, const SearchScope& scope)
      : query_(typed), store_(store), scope_(scope) {}

  std::vector<Hit> run(const std::stop_token& stop) {
    if (scope_.takes_folder || !scope_.session.empty()) chosen_ = sessions_in_scope();
    for_each_part(store_, stop, [this](Database& part) { return search_part(part); });
    search_titles();
    std::ranges::sort(hits_, std::greater(), &Hit::time);
    hits_.resize(std::min(hits_.size(), scope_.limit));
    for (Hit& hit : hits_) hit.time /= second;
    return std::move(hits_);
  }

 private:
  // The rowids between which a session's entries lie in a part.
  struct Span {
    std::string session;
    std::int64_t first = 0;
    std::int64_t last = 0;
  };

  std::set<std::string, std::less<>> sessions_in_scope() {
    std::set<std::string, std::less<>> sessions;
    std::string folder;
    bool is_taken = true;
    for (Rows rows = store_.query("SELECT cwd, id FROM sessions WHERE ?1 IN ('', id) ORDER BY cwd", scope_.session);
         rows.next();) {
      if (scope_.takes_folder && rows.view(0) != folder) is_taken = scope_.takes_folder(folder = rows.view(0));
      if (is_taken) sessions.emplace(rows.view(1));
    }
    return sessions;
  }

  // By these, most finds that are not wanted are passed over without a look into the store.
  std::vector<Span> wanted_spans(Database& part) const {
    std::vector<Span> spans;
    for (Rows rows = part.query("SELECT session, first, last FROM spans"); rows.next();) {
      if (wants(rows.view(0))) spans.push_back({rows.text(0), rows.integer(1), rows.integer(2)});
    }
    std::ranges::sort(spans, {}, &Span::last);
    return spans;
  }

  bool search_part(Database& part) {
    std::vector<Span> wanted;
    if (chosen_) {
      wanted = wanted_spans(part);
      if (wanted.empty()) return true;
    }
    const char* const sql = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC";
    const std::string& probe = query_.longest_for_fts5();
    if (probe != query_.for_fts5() && !part.query(sql, probe).next()) return true;
    Rows found = part.query(sql, query_.for_fts5());
    if (!found.next()) return true;
    if (!chosen_) wanted = wanted_spans(part);
    do {
      const std::int64_t rowid = found.integer(0);
      while (!wanted.empty() && (wanted.back().first > rowid || !wants(wanted.back().session))) wanted.pop_back();
      if (!wanted.empty() && wanted.back().last >= rowid) take(rowid);
    } while (!wanted.empty() && hits_.size() < scope_.limit && found.next());
    return hits_.size() < scope_.limit;
  }

  void take(std::int64_t rowid) {
    Rows rows = store_.query(
        "SELECT session, title, cwd, seq, kind, time FROM entries JOIN sessions ON sessions.id = session "
        "WHERE entries.rowid = ? AND title != '' AND NOT (session = ? AND seq >= ?)",
        rowid, scope_.asker, scope_.asked_at);
    if (!rows.next() || !wants(rows.text(0)) || !taken_.insert(rowid).second) return;
    Rows body = store_.query("SELECT body FROM entries WHERE rowid = ?", rowid);
    body.next();
    hits_.push_back({rows.text(0), rows.text(1), rows.text(2), rows.integer(3),
                     from_json<method::HitKind>(json::value(rows.view(4))), rows.integer(5),
                     query_.snippet(searchable_text(store_, body.view(0)))});
    ++counts_[rows.text(0)];
  }

  // Titles change, and are few, so they are read and not indexed. A session that has a hit needs none for its title.
  void search_titles() {
    const std::int64_t since = hits_.size() < scope_.limit ? 0 : hits_.back().time;
    std::vector<Hit> titles;
    for (Rows rows = store_.query("SELECT id, title, cwd, updated FROM sessions NOT INDEXED WHERE updated >= ?", since);
         rows.next();) {
      if (!query_.fits(rows.view(1))) continue;
      const std::string id = rows.text(0);
      if (counts_.contains(id) || id == scope_.asker || !wants(id)) continue;
      titles.push_back({id, rows.text(1), rows.text(2), 0, method::HitKind::title, rows.integer(3)});
    }
    std::ranges::sort(titles, std::greater(), &Hit::time);
    // They take at most half the room of the hits in messages.
    titles.resize(std::min(titles.size(), std::max(scope_.limit / 2, scope_.limit - hits_.size())));
    for (Hit& hit : titles) {
      hit.snippet = query_.snippet(hit.title);
      hits_.push_back(std::move(hit));
    }
  }

  bool wants(std::string_view session) const {
    if (chosen_ && !chosen_->contains(session)) return false;
    const auto count = counts_.find(session);
    return !scope_.session.empty() || count == counts_.end() || count->second < hits_per_session;
  }

  Query query_;
  Database store_;
  const SearchScope& scope_;
  std::vector<Hit> hits_;  // With times in microseconds, until they are returned.
  std::set<std::int64_t> taken_;
  std::map<std::string, int, std::less<>> counts_;            // Of hits, by session.
  std::optional<std::set<std::string, std::less<>>> chosen_;  // Unless the scope is all sessions.
};

}  // namespace

std::vector<Hit> search(const fs::path& store, std::string_view typed, const SearchScope& scope,
                        const std::stop_token& stop) {
  return Search(store, typed, scope).run(stop);
}

void unindex_session(Database& database, std::string_view session) {
  database.run("DELETE FROM stars WHERE session = ?", session);
  database.run(
      "INSERT OR REPLACE INTO search_parts SELECT rowid / ?2, random() FROM entries WHERE session = ?1 GROUP BY 1",
      session, entries_per_part);
}

}  // namespace tenon::storage
