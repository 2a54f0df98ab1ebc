#include "daemon/gateway/ledger.hpp"

#include "protocol/types/text.hpp"

namespace tenon::gateway {
namespace {

std::optional<std::string> first_of(storage::Rows rows) {
  return rows.next() ? std::optional(rows.text(0)) : std::nullopt;
}

std::string mark_of(const std::string& channel, std::string_view delivery) {
  return fingerprint(channel + ' ' + std::string(delivery));
}

}  // namespace

std::optional<std::string> Ledger::heard(std::string_view delivery) const {
  const std::string mark = mark_of(channel_, delivery);
  return first_of(database.query("SELECT session FROM gateway_heard WHERE message = ?", mark));
}

void Ledger::note_heard(std::string_view delivery, std::string_view session) const {
  database.run("INSERT OR IGNORE INTO gateway_heard VALUES (?, ?)", mark_of(channel_, delivery), session);
}

std::optional<std::string> Ledger::session_of(std::string_view chat) const {
  return first_of(database.query("SELECT session FROM gateway_chats WHERE channel = ? AND chat = ?", channel_, chat));
}

void Ledger::bind(std::string_view chat, std::string_view session) const {
  database.run("INSERT OR REPLACE INTO gateway_chats VALUES (?, ?, ?, 0)", channel_, chat, session);
}

void Ledger::unbind(std::string_view chat) const {
  database.run("DELETE FROM gateway_chats WHERE channel = ? AND chat = ?", channel_, chat);
}

std::vector<Ledger::Unfinished> Ledger::unfinished() const {
  std::vector<Unfinished> all;
  storage::Rows rows = database.query(
      "SELECT chat, session, told FROM gateway_chats "
      "WHERE channel = ? AND (told > 0 OR session IN (SELECT session FROM queue))",
      channel_);
  while (rows.next()) all.push_back({rows.text(0), rows.text(1), rows.integer(2)});
  return all;
}

void Ledger::set_told(std::string_view chat, Seq told) const {
  database.run("UPDATE gateway_chats SET told = ? WHERE channel = ? AND chat = ?", told, channel_, chat);
}

std::vector<Ledger::Unsent> Ledger::unsent() const {
  std::vector<Unsent> all;
  storage::Rows rows =
      database.query("SELECT chat, nonce, text FROM gateway_unsent WHERE channel = ? ORDER BY rowid", channel_);
  while (rows.next()) all.push_back({rows.text(0), rows.text(1), rows.text(2)});
  return all;
}

void Ledger::add_unsent(const Unsent& post) const {
  database.run("INSERT INTO gateway_unsent VALUES (?, ?, ?, ?)", channel_, post.chat, post.nonce, post.text);
}

void Ledger::remove_unsent(std::string_view nonce) const {
  database.run("DELETE FROM gateway_unsent WHERE nonce = ?", nonce);
}

std::string Ledger::cursor() const {
  return first_of(database.query("SELECT cursor FROM gateway_cursors WHERE channel = ?", channel_)).value_or("");
}

void Ledger::set_cursor(std::string_view cursor) const {
  database.run("INSERT OR REPLACE INTO gateway_cursors VALUES (?, ?)", channel_, cursor);
}

void Ledger::forget_all() const {
  database.transaction([&] {
    database.run("DELETE FROM gateway_chats WHERE channel = ?", channel_);
    database.run("DELETE FROM gateway_unsent WHERE channel = ?", channel_);
    database.run("DELETE FROM gateway_cursors WHERE channel = ?", channel_);
  });
}

}  // namespace tenon::gateway
