// The real daemon and the real Chromium, with a site on loopback and a model that does as the test says.
#pragma once

#include <boost/json.hpp>
#include <fmt/format.h>

#include "daemon/browser/devtools.hpp"
#include "protocol/types/text.hpp"
#include "tests/support/harness/sandbox.hpp"

namespace tenon::test {

using testing::AllOf, testing::Contains, testing::HasSubstr, testing::IsEmpty, testing::Not;

class Site {
 public:
  struct Page {
    std::string body;
    int status = 200;
    Headers headers{{"content-type", "text/html; charset=utf-8"}};
  };

  void put(const std::string& path, Page page) {
    const std::scoped_lock lock(mutex_);
    pages_[path] = std::move(page);
  }

  // Its two names are two sites to a browser, and two hosts to policy.
  std::string url(std::string_view path = "/", std::string_view host = "127.0.0.1") const {
    return fmt::format("http://{}:{}{}", host, server_.port().number, path);
  }

  // As "host/path", without the port.
  std::vector<std::string> visits() const {
    const std::scoped_lock lock(mutex_);
    return visits_;
  }

 private:
  void answer(const HttpRequest& request, HttpConnection& connection) {
    std::unique_lock lock(mutex_);
    const std::string host = request.headers.at("host");
    visits_.push_back(host.substr(0, host.find(':')) + request.target);
    const Page page = pages_.contains(request.target) ? pages_.at(request.target) : Page{"Not here", 404};
    lock.unlock();
    connection.start_response(page.status, page.headers);
    connection.write_chunk(page.body);
    connection.end_response();
  }

  mutable std::mutex mutex_;
  std::map<std::string, Page> pages_;
  std::vector<std::string> visits_;
  HttpServer server_{[this](const HttpRequest& request, HttpConnection& connection) { answer(request, connection); }};
};

class Browsing : public testing::Test {
 protected:
  void SetUp() override {
    try {
      browser::find_browser({.environment = box.shell.env});
    } catch (const NotFound& missing) {
      GTEST_SKIP() << missing.what();
    }
  }

  Client& user() { return user_ ? *user_ : user_.emplace(box.connect()); }

  // One turn with this reply. Each question gets the next of `answers`. Gives the last result.
  std::string turn(Reply reply, const std::vector<std::string>& answers = {}, Client* other = nullptr) {
    Client& client = other != nullptr ? *other : user();
    will_reply(std::move(reply));
    client.start_turn("Go on");
    questions.clear();
    for (const std::string& answer : answers) {
      const Peek question = client.wait_for_approval();
      questions.push_back(serialize(question.value()));
      client.choose(question, answer);
    }
    EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
    const Request::Result result = model.last_request().last_result();
    failed = result.failed;
    if (current_environment().contains("TENON_SHOW")) std::cout << "-----\n" << result.text << '\n';
    return result.text;
  }

  void will_reply(Reply reply) {
    const std::scoped_lock lock(mutex_);
    next_ = std::move(reply);
  }

  static Reply browses(const json::object& arguments) {
    return calls("call_tool", {{"name", "browser"}, {"arguments", arguments}});
  }

  std::string act(std::string_view action, json::object arguments = {}, const std::vector<std::string>& answers = {}) {
    arguments["action"] = action;
    return turn(browses(arguments), answers);
  }

  std::string open(std::string_view url, const std::vector<std::string>& answers = {}) {
    return act("navigate", {{"url", url}}, answers);
  }

  std::string show(std::string html) {
    site.put("/", {std::move(html)});
    return open(site.url());
  }

  std::string click(std::string_view ref, const std::vector<std::string>& answers = {}) {
    return act("click", {{"ref", ref}}, answers);
  }

  std::string evaluate(std::string_view script) { return act("evaluate", {{"text", script}}); }

  // Of the first control whose description starts so, after the text `below`.
  static std::string ref_of(const std::string& text, const std::string& control, std::string_view below = "") {
    const std::size_t end = text.find(' ' + control, text.find(below));
    if (end == npos) throw Error(fmt::format("There is no {} in:\n{}", control, text));
    const std::size_t start = text.rfind('[', end) + 1;
    return text.substr(start, end - start);
  }

  void allow(const json::array& rules, const json::array& denied = {}) {
    box.configure({{"permissions", {{"allow", rules}, {"deny", denied}}}});
  }

  Site site;
  ScriptedModel model{[this](const Request&) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(next_, says("Done."));
  }};
  Sandbox box{model, "auto"};
  std::vector<std::string> questions;
  bool failed = false;

 private:
  std::mutex mutex_;
  Reply next_;
  std::optional<Client> user_;
};

// The site may be read and acted on, under both of its names.
class Pages : public Browsing {
 protected:
  Pages() { allow({"Browser", "WebFetch(domain:127.0.0.1)", "WebFetch(domain:localhost)"}); }
};

}  // namespace tenon::test
