// What language servers, editors and formatters add to a call. Where none is in use, it does no I/O.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "tools/tool.hpp"

namespace tenon::agent {
class CallHost;
}

namespace tenon::lsp {

// Of the notes that bring errors which came too late for an edit's result.
inline constexpr std::string_view errors_topic = "errors";

// The edits of one reply are checked together, after the last: what lies between them need not compile.
struct Unchecked {
  Unchecked();
  ~Unchecked();

  std::set<std::string> to_come;  // The ids of its calls that edit.
  std::mutex asking;              // Held while the user is asked for consent.

  struct Edits;
  std::mutex mutex;
  std::unique_ptr<Edits> edits;  // Null until there are any.
};

// On the call's worker.
class Attendant {
 public:
  Attendant(agent::CallHost& host, tools::Context& context);

  // Once the call is allowed, and before it runs. Neither throws.
  void prepare(const tools::Intent& intent);
  void follow_up(const tools::Intent& intent, ToolResult& result);

 private:
  bool may_use_servers() const;
  void note_earlier_state(const std::filesystem::path& file);
  void note_change(const FileDiff& diff);
  void bring_up_consent(const ToolResult& result);
  void warm_up(const ToolResult& result);
  std::string check(Unchecked::Edits& edits);

  agent::CallHost& host_;
  tools::Context& context_;
  Unchecked own_;  // For a call that is part of no reply.
  Unchecked& unchecked_;
};

}  // namespace tenon::lsp
