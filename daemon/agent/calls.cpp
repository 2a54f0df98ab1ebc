#include "daemon/agent/calls.hpp"

#include "daemon/lsp/attendant.hpp"
#include "tools/toolbox.hpp"

namespace tenon::agent {
namespace {

constexpr std::size_t max_side_by_side = 16;

bool only_reads(const tools::Call& call) {
  return call.intent.kind == ToolKind::read || call.intent.kind == ToolKind::search ||
         call.intent.kind == ToolKind::fetch;
}

bool go_together(const tools::Call& a, const tools::Call& b) {
  return (only_reads(a) && only_reads(b)) || (a.tool == "agent" && b.tool == "agent");
}

}  // namespace

net::Task<Acted> run_calls(session::Session& session, std::vector<ToolCall> calls, CallRules rules) {
  const std::stop_token stop = session.prompts.stop_token();
  std::vector<tools::Call> prepared;
  prepared.reserve(calls.size());
  for (ToolCall& call : calls) prepared.push_back(tools::prepare(call = tools::unwrapped(std::move(call))));
  lsp::Unchecked unchecked;
  for (std::size_t n = 0; n < calls.size(); ++n) {
    if (prepared[n].intent.kind == ToolKind::edit) unchecked.to_come.insert(calls[n].id);
  }
  rules.unchecked = &unchecked;

  Acted acted;
  bool steered = false;
  for (std::size_t next = 0; next < calls.size() && !stop.stop_requested();) {
    steered = steered || (next > 0 && session.prompts.has_steer());
    if (steered) {
      ToolResult skipped = ToolResult::interrupted("Never started: the user has sent a message. Read that first.");
      skipped.call = calls[next++].id;
      session.append(skipped);
      continue;
    }
    std::vector<net::Offloaded<ToolResult>> batch;
    const auto began = std::chrono::steady_clock::now();
    do {
      batch.emplace_back(
          [host = CallHost(session, calls[next], prepared[next], rules)]() mutable { return host.execute(); });
    } while (++next < calls.size() && batch.size() < max_side_by_side &&
             go_together(prepared[next - 1], prepared[next]));

    // All must have ended before anything can throw, as they use what is on this stack.
    std::vector<ToolResult> results;
    results.reserve(batch.size());
    for (auto& running : batch) results.push_back(co_await running.get());
    for (ToolResult& result : results) {
      for (const SeenFile& file : result.seen) acted.folders.insert(fs::path(file.path).parent_path());
      const std::size_t n = acted.outcomes.size();
      acted.outcomes.push_back(
          outcome_of(calls[n], prepared[n].intent, result, std::chrono::steady_clock::now() - began));
      session.append(std::move(result));
    }
  }
  if (stop.stop_requested()) throw Cancelled();
  co_return acted;
}

}  // namespace tenon::agent
