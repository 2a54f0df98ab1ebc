#include "daemon/agent/waiting.hpp"

#include "daemon/lsp/attendant.hpp"

namespace tenon::agent {
namespace {

net::Task<> wait_until(session::Session& session, std::function<bool()> is_so, std::stop_token stop) {
  while (!is_so()) {
    const auto stirred = std::make_shared<net::Signal>();
    session.family.waiter = [stirred] { stirred->set(); };
    co_await stirred->wait(stop);
  }
  session.family.waiter = nullptr;
}

}  // namespace

net::Task<bool> await_reports(session::Session& session) {
  const auto has_report = [&] { return std::ranges::count(session.news(), session::report_topic, &Note::topic) > 0; };
  if (!session.family.errands.empty() && !has_report()) {
    session.notify("Waiting for sub-agents; /subagents lists them.");
    const auto has_ended = [&] { return has_report() || session.family.errands.empty() || session.prompts.has_next(); };
    co_await wait_until(session, has_ended, session.prompts.stop_token());
  }
  co_return has_report() || std::ranges::count(session.news(), lsp::errors_topic, &Note::topic) > 0;
}

net::Task<> wait_while_paused(session::Session& session) {
  co_await wait_until(session, [&] { return !session.family.paused; }, session.prompts.stop_token());
}

net::Task<> call_off_errands(session::Session& session) {
  for (std::stop_source& errand : session.family.errands) errand.request_stop();
  if (!session.family.errands.empty()) session.audience.withdraw_all();
  co_await wait_until(session, [&] { return session.family.errands.empty(); }, {});
}

}  // namespace tenon::agent
