// How a tool call, a prompt and a thought look.
#pragma once

#include "clients/tui/layout/text.hpp"
#include "protocol/types/json.hpp"

namespace tenon::tui {

// A tool call, as its updates have told it so far.
struct Call {
  struct Patch {
    std::string path;
    std::string text;
  };

  void update(Peek fields);
  void add_output(std::string_view text);
  bool is_over() const { return status != "pending" && status != "in_progress"; }

  std::string id, title, kind, status;
  std::string command;
  bool has_terminal = false;
  std::string path;  // The first that it names.
  std::string output;
  std::vector<Patch> patches;
};

enum class Detail : char { folded, whole };

Lines call_card(const Call& call, Detail detail);
Lines running_card(const Call& call, std::string_view spinner);

Lines command_lines(std::string_view command, std::string_view margin);
Lines patch_lines(const Call& call, Detail detail);

// The text of ACP content blocks, with a word for each attachment.
std::string text_in(Peek content);
Lines prompt_card(std::string_view text, Detail detail);
Lines thought_card(std::string_view text, Detail detail);

}  // namespace tenon::tui
