// Takes one request to a chat page and brings the reply back. It blocks, so it is for a worker.
#pragma once

#include "daemon/chat_page/window.hpp"
#include "providers/formats/page.hpp"

namespace tenon::chat_page {

class Errand {
 public:
  using OnEvent = std::function<void(const providers::PageEvent&)>;

  Errand(Window& window, const Site& site, const browser::Launch& launch, providers::PageRequest request,
         OnEvent on_event, std::stop_token stop);

  // Goes on until the reply is whole, or until the user must step in; then call it again. Throws Error and Cancelled.
  std::optional<Obstacle> advance();

 private:
  using Duration = std::chrono::milliseconds;

  void deliver();
  void pick_up();
  void choose_chat();
  bool return_to(const providers::PageChat& chat);
  void load(const std::string& url);
  void await_input();
  void send(const std::string& text);
  void await_reply(bool is_last);

  bool has_reply() const;
  void look();
  // Looks until the test holds. False if the time is up first.
  bool watch(Duration patience, const std::function<bool()>& test);

  Window& window_;
  const Site& site_;
  const browser::Launch& launch_;
  providers::PageRequest request_;
  OnEvent on_event_;
  std::stop_token stop_;
  Duration settle_, patience_;

  Sight sight_;
  std::vector<std::string> messages_;  // Those whose reply has not come. Empty until a chat is chosen.
  std::optional<Sight> before_;        // While the first of them is sent: the page just before.
  std::string chat_url_;
  bool has_address_ = false;   // That is the chat's own.
  bool is_disturbed_ = false;  // The user or a crash has had the window.
  bool saw_busy_ = false;
};

// A text that is too long for one message, as several that each fit.
std::vector<std::string> in_messages(std::string_view text, std::size_t max_size);

}  // namespace tenon::chat_page
