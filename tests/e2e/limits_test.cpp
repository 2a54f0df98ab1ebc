// The refusals of docs/limits.md, just within each limit and far past it. Both programs run under a cap on memory.
#include <chrono>

#include "e2e.hpp"
#include "tests/support/basics/patience.hpp"

namespace tenon::test {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

constexpr std::string_view memory_cap = is_sanitized ? "unlimited" : "524288";  // In KiB. Sanitizers map terabytes.

std::string times(std::string_view piece, std::size_t count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

// Takes no room on the disk.
void write_sparse(const Scratch& folder, const fs::path& name, std::size_t size, std::string_view start = "") {
  folder.write(name, start);
  fs::resize_file(folder / name, size);
}

// A prompt of ["tool", {arguments}] is answered with that call, and "Hold" not at all.
Reply do_as_told(const Request& request) {
  if (std::ranges::count(request.user_texts, "Hold") > 0) return holds();
  std::size_t told = 0;
  for (const std::string& text : request.user_texts) {
    if (!text.starts_with("[\"") || ++told <= request.calls.size()) continue;
    const json::value call = json::parse(text);
    return calls(std::string(Peek(call)[0].text()), Peek(call)[1].members());
  }
  return says("Fine.");
}

// Each test starts with a session of one turn, which must be whole and go on, in the same daemon, at the end.
class Limits : public testing::Test {
 protected:
  Limits() {
    EXPECT_THAT(sh("tenon daemon start"), ExitsWith(0));
    daemon_ = box.daemon_pid();
    earlier_.emplace(box.connect()).turn("Before");
  }

  void TearDown() override {
    box.configure({});
    EXPECT_THAT(earlier_->turn("After"), EndsWell());
    EXPECT_THAT(box.attach(earlier_->session()).transcript(),
                ElementsAre("user: Before", "agent: Fine.", "user: After", "agent: Fine."));
    EXPECT_EQ(box.daemon_pid(), daemon_);
  }

  Outcome sh(std::string_view command) const {
    Shell shell = box.shell;
    shell.env["PATH"] = TENON_BIN_DIR ":" + shell.env["PATH"];
    Process process({"/bin/sh", "-c", fmt::format("ulimit -d {} && {}", memory_cap, command)}, shell);
    process.close_input();
    return process.finish();
  }

  // `attempt` returns the error. The time that it took is printed.
  static void expect_refusal(std::string_view words, const std::function<std::string()>& attempt) {
    const auto start = std::chrono::steady_clock::now();
    const std::string error = attempt();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    fmt::print("refused in {:.3f} s: {}\n", taken.count(), summary(error, 100));
    EXPECT_THAT(std::string(head(error, 1'000)), HasSubstr(std::string(words)));
  }

  void expect_command_refused(std::string_view words, std::string_view command) const {
    expect_refusal(words, [&] {
      const Outcome outcome = sh(command);
      EXPECT_THAT(outcome.status, AnyOf(1, 2)) << command;
      return outcome.err;
    });
  }

  // What the model is told of a call.
  std::string result_of(const std::string& tool, const json::object& arguments) {
    if (!caller_) caller_.emplace(box.connect());
    EXPECT_THAT(caller_->turn(serialize(json::array{tool, arguments})), EndsWell());
    return model.last_request().last_result().text;
  }

  void expect_call_refused(std::string_view words, const std::string& tool, const json::object& arguments) {
    expect_refusal(words, [&] { return result_of(tool, arguments); });
  }

  ScriptedModel model{do_as_told};
  Sandbox box{model, "bypass"};

 private:
  pid_t daemon_ = 0;
  std::optional<Client> earlier_, caller_;
};

TEST_F(Limits, OfAMessage) {
  Client client = box.connect();
  const auto answer = [&](const std::string& value) {
    client.send_bytes(R"({"jsonrpc":"2.0","id":"x","method":"session/list","params":{"more":)" + value + "}}\n");
    const Peek frame =
        client.wait_for("an answer", [](Peek each) { return each["error"] || each["id"].text() == "x"; });
    return std::string(frame["error"]["message"].text());
  };
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(answer('"' + std::string(32 * mebibyte - 100, ',') + '"'), "");
  EXPECT_EQ(answer(nested(126)), "");
  EXPECT_EQ(answer('[' + times("0,", 999'000) + "0]"), "");

  const std::string deep = nested(400'000), crowded = '[' + times(times("0,", 1024), 15'000) + "0]";
  expect_refusal("nested over 128 deep", [&] { return answer(deep); });
  expect_refusal("values", [&] { return answer(crowded); });
  expect_refusal("at most 32 MiB", [&] {
    const std::string piece(mebibyte, 'x');
    for (int sent = 0; sent < 600; ++sent) client.send_bytes(piece);
    return answer("0");
  });
}

TEST_F(Limits, OfWhatCommandsRead) {
  write_sparse(box.project, "huge", 10'000 * mebibyte);
  expect_command_refused("16 MiB", "yes | tenon run -");
  expect_command_refused("23 MiB", "tenon run Hi --attach huge");
  expect_command_refused("23 MiB", "tenon run Hi --output-schema huge");
  expect_command_refused("not a regular file", "tenon run Hi --attach /dev/zero");
  expect_command_refused("512 MiB", "tenon import huge");
  expect_command_refused("standard input is larger than the limit of 512 MiB", "tenon import - </dev/zero");
  expect_command_refused("1 MiB", "yes | tenon config import -");
  expect_command_refused("65536 bytes", "yes | tenon auth login anthropic");
  expect_command_refused("2000 bytes", fmt::format("tenon permissions deny 'Read({})'", times("x", 100'000)));
  EXPECT_THAT(model.requests(), SizeIs(1));

  EXPECT_THAT(sh("yes a-line-of-a-log | head -c 16777216 | tenon run -"), ExitsWith(0));
  EXPECT_GE(model.last_request().user_text().size(), 16 * mebibyte - 1);
}

TEST_F(Limits, OfSettingsAndInstructions) {
  const std::string settings = box.home.read("config.json");
  box.home.write("config.json", settings + std::string(mebibyte - settings.size(), ' '));
  box.project.write("AGENTS.md", times("Keep it simple.\n", 10'000) + "LAST-RULE");
  EXPECT_THAT(sh("tenon run Hi"), ExitsWith(0));
  EXPECT_TRUE(model.last_request().system.find("LAST-RULE") != npos);

  write_sparse(box.project, "AGENTS.md", 10'000 * mebibyte);
  expect_refusal("AGENTS.md is larger than the limit of 4 MiB", [&] { return sh("tenon run Hi").err; });
  fs::remove(box.project / "AGENTS.md");
  write_sparse(box.home, "config.json", 10'000 * mebibyte);
  expect_command_refused("config.json is larger than the limit of 1 MiB", "tenon run Hi");
}

TEST_F(Limits, OfFiles) {
  const std::string lines = times(std::string(127, 'x') + '\n', 32 * mebibyte / 128 - 1);
  box.project.write("large", lines + "old\n");
  EXPECT_THAT(result_of("read", {{"path", "large"}, {"limit", 1}}), HasSubstr("of 262144"));
  result_of("edit", {{"path", "large"}, {"old_string", "old"}, {"new_string", "new"}});
  const auto replacing = [](std::string_view old_text, const std::string& new_text) {
    return json::object{{"path", "large"}, {"old_string", old_text}, {"new_string", new_text}, {"replace_all", true}};
  };
  expect_call_refused("over a million places", "edit", replacing("x", "y"));
  expect_call_refused("grow too large", "edit", replacing("x\n", times("y", 50'000)));
  EXPECT_TRUE(box.project.read("large") == lines + "new\n");

  write_sparse(box.project, "huge", 10'000 * mebibyte);
  expect_call_refused("32 MiB", "read", {{"path", "huge"}});
  expect_call_refused("not a regular file", "read", {{"path", "/dev/zero"}});
  write_sparse(box.project, "a.pdf", mebibyte, "%PDF-1.7\n\xFF");
  expect_call_refused("PDF is damaged", "read", {{"path", "a.pdf"}});
  // A header that promises 16,000 by 16,000 pixels.
  box.project.write("a.png", from_base64("iVBORw0KGgoAAAANSUhEUgAAPoAAAD6ACAAAAAAAAAAAAAAAAUlEQVQA"));
  expect_call_refused("52 million", "read", {{"path", "a.png"}});
}

TEST_F(Limits, OfAFolder) {
  if (variable(current_environment(), "TENON_FULL").empty()) GTEST_SKIP() << "only under scripts/test --full";
  for (int n = 0; n < 200'000; ++n) box.project.write(fmt::format("many/{}", n), "");
  Client client = box.connect();
  const json::object many{{"cwd", box.project.path().native()}, {"path", "many"}};
  EXPECT_EQ(client.call("_tenon/files/list", many)["entries"].items().size(), 200'000U);
  box.project.write("many/more", "");
  expect_refusal("200000 entries",
                 [&] { return std::string(client.error_of("_tenon/files/list", many)["message"].text()); });
  expect_call_refused("200000 entries", "read", {{"path", "many"}});
}

TEST_F(Limits, OfCommandsAndPatterns) {
  EXPECT_THAT(result_of("bash", {{"command", "echo ran #" + times("x", 127'000)}}), HasSubstr("ran"));
  expect_call_refused("128000", "bash", {{"command", "echo ran #" + times("x", 200'000)}});
  expect_call_refused("32000", "grep", {{"pattern", times("x", 50'000)}});
  expect_call_refused("256", "glob", {{"pattern", times("{a,b}", 100)}});
  expect_call_refused("32", "read", {{"paths", json::array(1'000, json::value("a"))}});
}

TEST_F(Limits, OfAttachments) {
  const json::object pdf{{"type", "image"}, {"mimeType", "application/pdf"}, {"data", to_base64("%PDF-1.7\n%%EOF\n")}};
  Client client = box.connect();
  const auto send = [&](std::size_t count) {
    json::array prompt(count, pdf);
    prompt.emplace_back(json::object{{"type", "text"}, {"text", "Look"}});
    client.start_turn("", {{"prompt", prompt}});
    return client.wait_for_turn_end().error;
  };
  expect_refusal("at most 100 images or PDFs", [&] { return send(10'000); });
  EXPECT_EQ(send(100), "");
}

TEST_F(Limits, OfWaitingPromptsAndOpenRequests) {
  Client client = box.connect(1);
  const auto refusal = [&](const std::string& text) {
    client.start_turn(text);
    return std::string(
        client.wait_for("an error", [](Peek frame) { return !!frame["error"]; })["error"]["message"].text());
  };
  std::vector<std::string> sessions;
  const auto hold_another = [&] {
    sessions.push_back(client.new_session());
    client.start_turn("Hold");
    model.wait_for_holds(static_cast<int>(sessions.size()));
  };
  hold_another();
  const std::string large(10 * mebibyte, 'x');
  for (int n = 0; n < 12; ++n) client.start_turn(large);
  client.call("session/list", {});
  expect_refusal("128 MiB", [&] { return refusal(large); });

  hold_another();
  for (int n = 0; n < 100; ++n) client.start_turn("Wait");
  expect_refusal("100 prompts", [&] { return refusal("One more"); });

  for (int open = 13 + 101; open < 1'000; ++open) {
    open % 40 == 0 || open == 13 + 101 ? hold_another() : client.start_turn("Wait");
    if (open % 40 == 20) client.call("session/list", {});
  }
  expect_refusal("1,000 requests", [&] { return refusal("One more"); });
  for (const std::string& session : sessions) client.notify("session/cancel", {{"sessionId", session}});
  model.wait_for_holds(0);
  EXPECT_TRUE(client.call("session/list", {})["sessions"]);
}

TEST_F(Limits, OfClients) {
  std::vector<Fd> others(510);
  for (Fd& other : others) other = connect_to(box.socket());
  const Client last = box.connect();
  expect_command_refused("512 clients", "tenon sessions");
  others.clear();
  EXPECT_THAT(sh("tenon sessions"), ExitsWith(0));
}

TEST_F(Limits, OfAProviderThatNeverEnds) {
  const auto error_from = [&](int status, const std::string& piece) {
    const HttpServer server([&](const HttpRequest&, HttpConnection& connection) {
      connection.start_response(status, {});
      for (;;) connection.write_chunk(piece);
    });
    Shell shell = box.shell;
    shell.env["ANTHROPIC_BASE_URL"] = server.port().url();
    return box.tenon({"run", "Hi"}, &shell).err;
  };
  box.configure({{"retries", 0}});
  const std::string block(60'000, 'x');
  for (const char* field : {"text", "partial_json"}) {
    const json::object event{{"type", "content_block_delta"}, {"index", 0}, {"delta", json::object{{field, block}}}};
    expect_refusal("passed 16 MiB", [&] { return error_from(200, "data: " + serialize(event) + "\n\n"); });
  }
  expect_refusal("64 MiB", [&] { return error_from(200, block); });
  expect_refusal("passed 256 MiB", [&] { return error_from(200, ": " + block + '\n'); });
  expect_refusal("too large", [&] { return error_from(500, block); });
}

}  // namespace
}  // namespace tenon::test
