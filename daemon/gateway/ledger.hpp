// What a channel must still know after a crash. It is kept in the sessions' store, so one transaction covers both.
#pragma once

#include <vector>

#include "protocol/types/conversation.hpp"
#include "storage/database.hpp"

namespace tenon::gateway {

class Ledger {
 public:
  Ledger(storage::Database& database, std::string channel) : database(database), channel_(std::move(channel)) {}

  // The session that a delivery went to, which is empty if it was no prompt. Nothing if it is new.
  std::optional<std::string> heard(std::string_view delivery) const;
  void note_heard(std::string_view delivery, std::string_view session) const;

  std::optional<std::string> session_of(std::string_view chat) const;
  void bind(std::string_view chat, std::string_view session) const;
  void unbind(std::string_view chat) const;

  struct Unfinished {
    std::string chat;
    std::string session;
    Seq told = 0;
  };
  std::vector<Unfinished> unfinished() const;            // The chats that are followed, or have messages in a queue.
  void set_told(std::string_view chat, Seq told) const;  // 0 once it is no longer followed.

  struct Unsent {
    std::string chat;
    std::string nonce;
    std::string text;
  };
  std::vector<Unsent> unsent() const;  // Oldest first.
  void add_unsent(const Unsent& post) const;
  void remove_unsent(std::string_view nonce) const;

  std::string cursor() const;
  void set_cursor(std::string_view cursor) const;

  void forget_all() const;  // But for what was heard, which must never run again.

  storage::Database& database;

 private:
  std::string channel_;
};

}  // namespace tenon::gateway
