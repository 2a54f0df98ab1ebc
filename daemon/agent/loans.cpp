#include "daemon/agent/loans.hpp"

#include "protocol/types/json.hpp"

namespace tenon::agent {
namespace {

// For each setting, its own value and the lent one. They are in the log, so that a crash leaves no loan behind.
json::value loans_of(const session::Session& session) {
  const std::string text = session.state().setting("loans");
  return text.empty() ? json::object() : parse_json(text);
}

}  // namespace

void lend(session::Session& session, const Setting& setting) {
  const std::string now = session.state().setting(setting.name);
  if (now == setting.value) return;
  json::object loans = Peek(loans_of(session)).members();
  const auto* earlier = loans.if_contains(setting.name);
  const std::string own(earlier != nullptr ? Peek(*earlier)["own"].text() : now);
  loans[setting.name] = json::object{{"own", own}, {"lent", setting.value}};
  session.append(Setting{"loans", serialize(loans)});
  session.append(setting);
}

bool end_loans(session::Session& session) {
  if (session.state().setting("loans").empty()) return false;
  const json::value loans = loans_of(session);
  for (const auto& member : Peek(loans).members()) {
    const Peek loan(member.value());
    const std::string name(member.key());
    if (name == "lent" || session.state().setting(name) == loan["lent"].text())
      session.append(Setting{name, std::string(loan["own"].text())});
  }
  session.append(Setting{"loans", ""});
  return true;
}

}  // namespace tenon::agent
