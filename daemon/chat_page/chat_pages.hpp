// The provider "browser": chat pages as models.
#pragma once

#include "daemon/models/caller.hpp"
#include "protocol/types/model_methods.hpp"

namespace tenon::chat_page {

// Whether it is "browser", or a model's name under it.
bool is_chat_page(std::string_view name);

class ChatPages {
 public:
  explicit ChatPages(const Home& home) : home_(home) {}

  // It opens no window: the first request does. Both throw BadInput.
  providers::Model resolve(std::string_view name, const models::Caller& caller);
  std::string checked_name(std::string_view name) const;

  bool has(std::string_view name) const;

  // Adds all of them, or only those that the user has opened, described or chosen.
  void list(bool all, std::string_view usual, method::ListModels::Result& result) const;

  struct Desk;

 private:
  const Home& home_;
  std::map<std::string, std::shared_ptr<Desk>> desks_;  // By site.
};

}  // namespace tenon::chat_page
