// For screen readers and dumb terminals: whole lines in and out, with no colour and no cursor movement.
#pragma once

#include "clients/cli/questions.hpp"
#include "clients/tui/input/editor.hpp"
#include "clients/tui/session.hpp"

namespace tenon::tui {

class Plain {
 public:
  explicit Plain(Session& session);

  void run(const Editor& first);

 private:
  void show();
  bool read_line();
  void submit(const Editor& message);

  Session& session_;
  std::optional<cli::Questions> questions_;
  std::string typed_;
  bool awaits_ = false;  // The answer to a message.
  bool prompted_ = false;
};

}  // namespace tenon::tui
