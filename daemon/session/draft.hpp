#pragma once

#include <chrono>

#include "storage/store.hpp"

namespace tenon::session {

// The reply that is streaming. It is saved about once a second, so that a crash keeps most of it.
class Draft {
 public:
  Draft(storage::Store& store, std::string session) : store_(store), session_(std::move(session)) {}

  // Takes up what an earlier daemon left.
  void recover();

  void begin(std::string id);
  void extend(bool reasoning, std::string_view text);

  // Notes what a reply that broke off has cost.
  void bill(const AssistantMessage& priced);

  // Its id is empty until it has begun.
  const AssistantMessage& message() const { return message_; }

  void erase_saved();
  void reset();

 private:
  storage::Store& store_;
  std::string session_;
  AssistantMessage message_;
  std::chrono::steady_clock::time_point saved_at_;
  std::size_t reasoning_saved_ = 0;
  std::size_t text_saved_ = 0;
};

}  // namespace tenon::session
