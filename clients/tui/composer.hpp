// The message that is being written: the editor, earlier prompts, and completion of commands and files.
#pragma once

#include "clients/tui/input/vi.hpp"
#include "clients/tui/panels/picker.hpp"
#include "clients/tui/session.hpp"

namespace tenon::tui {

class Composer {
 public:
  explicit Composer(Session& session) : session_(session) {}

  // What the open menu or vi takes comes first. False if neither wants the key.
  bool intercept(const Key& key);
  void edit(const Key& key);

  // Empties it, and remembers the text.
  Editor take();
  // Before what has been typed since.
  void give_back(const Editor& message);

  // Newest first. They are read from this folder's sessions when they are first needed.
  const std::vector<std::string>& history();

  Lines menu(Size size) const;

  Editor editor;
  std::optional<Vi> vi;
  std::function<std::vector<event::Commands::Command>()> commands;

 private:
  void recall(int step);
  void complete();
  void offer_commands(std::string_view start);
  void offer_files(std::size_t from, const std::string& word);

  Session& session_;
  std::vector<Item> offers_;
  int selected_ = 0;
  int asked_ = 0;  // Tells a late answer from the current one.
  std::vector<std::string> history_;
  bool has_read_history_ = false;
  int recalled_ = -1;
  Editor set_aside_;
};

}  // namespace tenon::tui
