// What a compaction keeps, and what the model is given in place of the rest. It calls no model.
#pragma once

#include "daemon/session/branches.hpp"

namespace tenon::agent {

class HandOver {
 public:
  // `window` is in tokens.
  HandOver(const session::Session& session, std::int64_t window);

  // False if nothing can go, or if the turn's own messages could not fit whatever went.
  bool can_help(std::int64_t window) const;

  Seq keep_from() const { return keep_from_; }
  std::size_t summary_size() const { return share_; }  // The most bytes.

  // What has happened since the last summary, as plain text with the results cut short.
  std::string transcript() const;

  std::string text(std::string_view summary, std::string_view pinned) const;

 private:
  void choose_tail();
  std::string latest_messages() const;

  const session::Session& session_;
  std::vector<session::Placed> entries_;
  std::size_t share_;  // Of the room, in bytes, for each of the tail, the summary, the messages and the pinned files.
  Seq keep_from_;
};

}  // namespace tenon::agent
