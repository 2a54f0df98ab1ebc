// An approval, a confirmation or the model's question. It shows above the editor, and gets keys only once it has the
// focus: only Enter and Esc answer it, so nothing that was meant for the draft can.
#pragma once

#include "clients/tui/panels/picker.hpp"
#include "protocol/rpc/message.hpp"

namespace tenon::tui {

class Question {
 public:
  explicit Question(const rpc::Message& request);

  const json::value& id() const { return id_; }
  const std::string& title() const { return title_; }

  // A plan, and what is too tall for the card, is given once, to be printed above it.
  Lines take_overflow(Size size);
  Frame view(Size size);

  // False if the key is for the draft.
  bool press(const Key& key);

  bool focused = false;
  std::optional<json::object> result;  // Once it is answered.
  std::string lasting_choice;          // If the answer holds for later calls too.
  std::string digits;                  // The last keys, which moved the selection but may be the start of a message.

 private:
  void read_permission(Peek params);
  void read_inquiry(Peek inquiry);
  void answer(int choice, const std::string& words);
  bool is_writing() const { return writing_ || choices_.empty(); }

  json::value id_;
  bool is_inquiry_;
  std::string title_, plan_;
  Lines body_;
  std::vector<Item> choices_;
  std::vector<std::string> ids_;
  std::vector<bool> lasts_;
  int selected_ = 0;
  bool writing_ = false;
  Editor words_;
};

}  // namespace tenon::tui
