#include "daemon/session/draft.hpp"

#include <utility>

namespace tenon::session {

void Draft::recover() {
  message_ = store_.draft(session_);
  reasoning_saved_ = message_.reasoning.size();
  text_saved_ = message_.text.size();
}

void Draft::begin(std::string id) {
  message_.id = std::move(id);
  saved_at_ = std::chrono::steady_clock::now();
}

void Draft::extend(bool reasoning, std::string_view text) {
  const auto now = std::chrono::steady_clock::now();
  (reasoning ? message_.reasoning : message_.text) += text;
  if (now - saved_at_ < std::chrono::seconds(1)) return;
  store_.extend_draft(session_, message_.id, std::string_view(message_.reasoning).substr(reasoning_saved_),
                      std::string_view(message_.text).substr(text_saved_));
  saved_at_ = now;
  reasoning_saved_ = message_.reasoning.size();
  text_saved_ = message_.text.size();
}

void Draft::bill(const AssistantMessage& priced) {
  message_.asked_of = priced.asked_of;
  message_.usage = priced.usage;
  message_.time = priced.time;
}

void Draft::erase_saved() {
  if (reasoning_saved_ + text_saved_ > 0) store_.clear_draft(session_);
}

void Draft::reset() {
  message_ = {};
  reasoning_saved_ = text_saved_ = 0;
}

}  // namespace tenon::session
