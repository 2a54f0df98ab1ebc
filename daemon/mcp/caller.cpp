#include "daemon/mcp/caller.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include "daemon/agent/consult.hpp"
#include "daemon/log.hpp"
#include "daemon/mcp/web.hpp"
#include "protocol/types/exec.hpp"
#include "protocol/types/text.hpp"
#include "tools/mcp/form.hpp"
#include "tools/shell/platform.hpp"

namespace tenon::mcp {
namespace {

using event::Answer;
using net::Task;
using tools::mcp::Field;

// The place of the label that was chosen, or -1. The last one is the refusal.
Task<int> choose(const Caller& caller, std::string title, std::string details, std::vector<std::string> labels) {
  event::Confirmation question{summary(title, 200), printable(details)};
  for (std::size_t n = 0; n < labels.size(); ++n) {
    const bool refuses = n + 1 == labels.size();
    question.offers.push_back({std::string(refuses  ? Answer::reject
                                           : n == 0 ? Answer::allow
                                                    : "other"),
                               labels[n], refuses ? event::OfferKind::reject_once : event::OfferKind::allow_once});
  }
  const Answer answer = co_await agent::consult(*caller.session, question);
  const auto chosen = std::ranges::find(question.offers, answer.choice, &event::Offer::id);
  co_return chosen == question.offers.end() ? -1 : static_cast<int>(chosen - question.offers.begin());
}

json::value action(std::string_view name) { return json::object{{"action", name}}; }

void open_in_browser(const std::string& url, const Environment& environment) {
  net::run_on_worker([url, variables = assignments(environment)] {
    try {
      const std::vector<std::string> command{"/usr/bin/env", "xdg-open", url};
      ::waitpid(tools::platform::spawn(command, variables, {-1, -1, -1}), nullptr, 0);
    } catch (const Error& error) {
      log::info("cannot open a browser: {}", error.what());
    }
  });
}

// Null if it is left empty.
Task<json::value> fill_in(const Field& field, const Caller& caller) {
  std::string complaint;
  for (int tries = 0; tries < 5; ++tries) {
    const event::Inquiry question{caller.call, complaint + field.question(), field.choices()};
    const Answer answer = co_await agent::consult(*caller.session, question);
    try {
      co_return field.value_of(answer.text);
    } catch (const BadInput& error) {
      complaint = fmt::format("{} ", error.what());
    }
  }
  co_return nullptr;
}

Task<json::value> fill_in_form(const Launch& launch, std::string message, Peek schema, const Caller& caller) {
  const auto form = tools::mcp::fields_of(schema);
  if (!form) co_return action("decline");
  const std::vector<Field>& fields = *form;
  std::vector<std::string> labels{fields.empty() ? "Accept" : "Answer", "Decline"};
  const auto has_default = [](const Field& field) { return !field.value_of("").is_null(); };
  if (std::ranges::any_of(fields, has_default) &&
      std::ranges::all_of(fields, [&](const Field& field) { return !field.required || has_default(field); })) {
    labels.insert(labels.begin() + 1, "Send the defaults");
  }
  for (const Field& field : fields) message += "\n- " + field.question();
  const int choice = co_await choose(caller, fmt::format("The MCP server {} asks", launch.name), message, labels);
  if (choice < 0 || choice + 1 == std::ssize(labels)) co_return action(choice < 0 ? "cancel" : "decline");

  json::object content;
  std::string review;
  for (const Field& field : fields) {
    json::value value = field.value_of("");
    if (choice == 0) value = co_await fill_in(field, caller);
    if (value.is_null() && field.required) co_return action("cancel");
    if (value.is_null()) continue;
    review += fmt::format("{}: {}\n", field.key, serialize(value));
    content[field.key] = std::move(value);
  }
  if (choice == 0 && fields.size() > 1) {
    labels = {"Send", "Decline"};
    if (co_await choose(caller, fmt::format("Send this to {}", launch.name), review, labels) != 0)
      co_return action("decline");
  }
  co_return json::object{{"action", "accept"}, {"content", std::move(content)}};
}

}  // namespace

Task<bool> offer_page(const Launch& launch, std::string title, std::string why, std::string url, const Caller& caller) {
  const std::vector<std::string> labels{"Open " + Url(url).origin, "I will open it myself", "Decline"};
  const int choice = co_await choose(caller, std::move(title), fmt::format("{}\n{}", why, url), labels);
  if (choice != 0 && choice != 1) co_return false;
  if (choice == 0) open_in_browser(url, launch.plain);
  caller.session->notify(fmt::format("Go on in your browser, at {}", url));
  co_return true;
}

Task<json::value> elicit(const Launch& launch, json::value params, const Caller& caller, bool until_done) {
  const Peek peek(params);
  if (caller.session == nullptr) co_return action("cancel");
  const std::string message(head(peek["message"].text(), 4'000));
  if (peek["mode"].text() != "url") co_return co_await fill_in_form(launch, message, peek["requestedSchema"], caller);

  const std::string title = fmt::format("The MCP server {} asks you to visit a page", launch.name);
  if (!co_await offer_page(launch, title, message, std::string(peek["url"].text()), caller))
    co_return action("decline");
  const std::vector<std::string> labels{"I have finished there", "Give up"};
  if (until_done && co_await choose(caller, "Go on with " + launch.name, message, labels) != 0)
    co_return action("cancel");
  co_return action("accept");
}

}  // namespace tenon::mcp
