// Servers on loopback, and a model that makes the calls that a test gives it.
#pragma once

#include <zlib.h>

#include "../e2e/e2e.hpp"

namespace tenon::test {

struct Served {
  std::string body;
  Headers headers{{"content-type", "text/html"}};
  int status = 200;
};

inline Served redirect_to(std::string url) { return {"", {{"location", std::move(url)}}, 302}; }

inline std::string gzipped(std::string text) {
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(text.data()), .avail_in = static_cast<uInt>(text.size())};
  deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

// It serves by path, under any name. As a proxy it stands for the whole internet.
class WebServer {
 public:
  void serve(const std::string& path, Served page) {
    const std::scoped_lock lock(mutex_);
    pages_[path] = std::move(page);
  }
  std::string url(std::string_view path = "") const { return server_.port().url().append(path); }
  int port() const { return server_.port().number; }
  std::vector<HttpRequest> requests() const {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

 private:
  Served page_for(const HttpRequest& request) {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
    const std::string path = request.target.substr(request.target.find('/', request.target[0] == '/' ? 0 : 8));
    const auto found = pages_.find(path.substr(0, path.find('?')));
    return found != pages_.end() ? found->second : Served{.body = "<h1>No such page</h1>", .status = 404};
  }

  mutable std::mutex mutex_;
  std::map<std::string, Served> pages_;
  std::vector<HttpRequest> requests_;
  HttpServer server_{[this](const HttpRequest& request, HttpConnection& connection) {
    const Served page = page_for(request);
    connection.start_response(page.status, page.headers);
    connection.write_chunk(page.body);
    connection.end_response();
  }};
};

class WebTest : public testing::Test {
 public:
  WebTest() { box.shell.env["HTTP_PROXY"] = box.shell.env["HTTPS_PROXY"] = internet.url(); }

  // The model makes the call that its prompt spells out.
  static std::string prompt(std::string_view tool, const json::object& arguments) {
    return serialize(json::object{{"tool", tool}, {"arguments", arguments}});
  }

  // With nobody to ask. Returns what the model got.
  std::string call(std::string_view tool, const json::object& arguments) {
    EXPECT_THAT(box.tenon({"run", prompt(tool, arguments)}), ExitsWith(0));
    return result();
  }
  std::string fetch(std::string_view url) { return call("fetch", {{"url", url}}); }
  std::string result() const { return model.last_request().last_result().text; }

  void rules(std::string_view text) { box.configure({{"mode", "ask"}, {"permissions", parse_json(text)}}); }

  WebServer internet;  // Reached only as the proxy.
  WebServer local;
  ScriptedModel model{[](const Request& request) {
    if (request.calls.size() > request.assistant_texts.size()) return says("Done.");
    const std::string text = request.user_text();
    const std::string line = text.substr(text.rfind("{\"tool\""));
    const json::value wanted = parse_json(line.substr(0, line.find('\n')));
    return calls(std::string(Peek(wanted)["tool"].text()), Peek(wanted)["arguments"].members());
  }};
  Sandbox box{model, "bypass"};
};

}  // namespace tenon::test
