// Each kind of bad input gets a clear error. The daemon stays up, and nothing is lost.
#include "e2e.hpp"

namespace tenon::test {
namespace {

TEST(BadFrames, GetAnErrorAndTheConnectionGoesOn) {
  const std::vector<std::pair<std::string, int>> cases{{"not json", -32700},
                                                       {R"({"jsonrpc": "2.0", "id": 1, "method")", -32700},
                                                       {std::string("\xFF\0\xFE", 3), -32700},
                                                       {std::string(100'000, '['), -32700},
                                                       {"42", -32600},
                                                       {"{}", -32600},
                                                       {R"({"jsonrpc": "2.0", "method": 7})", -32600},
                                                       {R"([{"jsonrpc": "2.0", "id": 1, "method": "x"}])", -32600}};
  const Sandbox box;
  Client client = box.connect();
  for (const auto& [frame, code] : cases) {
    client.send_bytes(frame + '\n');
    EXPECT_EQ(client.response(nullptr)["error"]["code"].integer(), code) << head(frame, 60);
  }
  EXPECT_THAT(client.new_session(), Not(IsEmpty()));
}

TEST(BadFrames, AnOversizedOneIsRefusedBeforeItsEnd) {
  const Sandbox box;
  Client client = box.connect();
  client.send_bytes(std::string(std::size_t{33} << 20, 'x'));
  EXPECT_THAT(client.response(nullptr)["error"]["message"].text(), HasSubstr("32"));
  client.send_bytes("the rest of it\n");
  EXPECT_THAT(client.new_session(), Not(IsEmpty()));
  EXPECT_THAT(client.received([](Peek frame) { return static_cast<bool>(frame["error"]); }), SizeIs(1));
}

TEST(BadFrames, HarmlessOnesAreLetPass) {
  const Sandbox box;
  box.dial().send_bytes(R"({"jsonrpc": "2.0", "id": 1, "meth)");
  Client client = box.connect();
  client.notify("_other/news", {});
  client.notify("session/cancel", {{"sessionId", 7}});
  client.send_bytes(
      "\n\r\n"
      R"({"jsonrpc": "2.0", "id": 999, "result": {}})"
      "\n");
  for (const char byte : std::string(R"({"jsonrpc": "2.0", "id": "é", "method": "session/list"})"
                                     "\r\n")) {
    client.send_bytes({&byte, 1});
  }
  EXPECT_TRUE(client.response("é")["result"]["sessions"]);
  EXPECT_THAT(client.received([](Peek frame) { return static_cast<bool>(frame["error"]); }), IsEmpty());
}

TEST(BadRequests, SayWhatIsWrong) {
  struct Case {
    std::string method, params;
    int code;
    std::string words;
  };
  const Sandbox box;
  Client client = box.connect();
  const std::string on_session = fmt::format(R"("sessionId": "{}", )", client.new_session());
  const std::vector<Case> cases{
      {"session/levitate", "", -32601, "session/levitate"},
      {"session/new", "", -32602, "cwd"},
      {"session/new", R"("cwd": 7)", -32602, "cwd"},
      {"session/new", R"("cwd": "relative")", -32602, "absolute"},
      {"session/new", fmt::format(R"("cwd": "{}")", (box.project / "absent").string()), -32602, "absent"},
      {"session/prompt", R"("sessionId": "nobody", "prompt": [{"type": "text", "text": "Hi"}])", -32002, "nobody"},
      {"session/prompt", on_session + R"("prompt": "Hi")", -32602, "prompt"},
      {"session/prompt", on_session + R"("prompt": [])", -32602, "empty"},
      {"session/prompt", on_session + R"("prompt": [{"type": "text", "text": " \n"}])", -32602, "empty"},
      {"session/prompt", on_session + R"("prompt": [{"type": "smell"}])", -32602, "smell"},
      {"session/resume", on_session + R"("cwd": "/")", -32602, box.project.path()}};
  for (const auto& [method, params, code, words] : cases) {
    const Peek error = client.error_of(method, json::parse("{" + params + "}").as_object());
    EXPECT_EQ(error["code"].integer(), code) << method << ' ' << params;
    EXPECT_THAT(error["message"].text(), HasSubstr(words)) << method << ' ' << params;
  }
}

TEST(BadRequests, TheHandshakeComesFirstAndSettlesTheVersion) {
  const Sandbox box;
  Peer peer = box.dial();
  const json::object info{{"name", "test"}, {"version", "1"}};
  EXPECT_EQ(peer.error_of("session/list", {})["code"].integer(), -32600);
  EXPECT_EQ(peer.error_of("initialize", {{"protocolVersion", 0}})["code"].integer(), -32022);
  EXPECT_EQ(peer.call("initialize", {{"protocolVersion", 99}, {"info", info}})["protocolVersion"].integer(), 2);
}

TEST(BadPrompts, BrokenTextIsMended) {
  const ScriptedModel model{says("Hello.")};
  const Sandbox box(model);
  EXPECT_THAT(box.tenon({"run", "gr\xFCn"}), ExitsWith(0));
  EXPECT_THAT(model.request(0).user_text(), HasSubstr("gr\uFFFDn"));
}

TEST(BadPrompts, InputInAnotherEncodingIsNotSentUnnoticed) {
  const ScriptedModel model{says("Hello.")};
  const Sandbox box(model);
  const auto piped = [&](std::string_view bytes) {
    const auto run = box.start({"tenon", "run", "-"});
    run->type(bytes);
    run->close_input();
    return run->finish();
  };
  EXPECT_THAT(piped({"\xFF\xFEH\0i\0", 6}).err, HasSubstr("UTF-16"));
  EXPECT_THAT(model.requests(), IsEmpty());
  EXPECT_THAT(piped("gr\xFCn").err, HasSubstr("not UTF-8"));
}

TEST(BadPrompts, ABrokenImageDoesNotSpoilTheSession) {
  const ScriptedModel model(always(says("Hello.")));
  const Sandbox box(model);
  Client client = box.connect();
  const json::object image{{"type", "image"}, {"mimeType", "image/png"}, {"data", to_base64("plain text")}};
  client.start_turn("", {{"prompt", json::array(1, image)}});
  client.wait_for_turn_end();
  EXPECT_THAT(client.turn("Hi"), EndsWell());
}

TEST(BrokenConfig, IsNamedWithItsLineAndWorksOnceMended) {
  const ScriptedModel model{says("Hello.")};
  Sandbox box(model);
  box.home.write("config.json", "{\n  // A comment.\n  \"mode\" \"ask\"\n}\n");
  const Outcome outcome = box.tenon({"run", "Hi"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr(box.home / "config.json"), ContainsRegex("(line |:)3")));
  const Outcome doctor = box.tenon({"doctor"});
  EXPECT_THAT(doctor, ExitsWith(1));
  EXPECT_THAT(doctor.out, HasSubstr("config.json"));

  const pid_t daemon = box.daemon_pid();
  box.configure({});
  EXPECT_THAT(box.tenon({"run", "Hi"}), ExitsWith(0));
  EXPECT_EQ(box.daemon_pid(), daemon);
}

TEST(BrokenConfig, AWrongValueOrProjectFileIsNamed) {
  const ScriptedModel model{};
  const Sandbox box(model);
  for (const auto& [text, words] : {std::pair(R"({"retries": "many"})", "retries"),
                                    std::pair(R"({"mode": "reckless"})", "accept-edits"), std::pair("[]", "object")}) {
    box.home.write("config.json", text);
    EXPECT_THAT(box.tenon({"run", "Hi"}).err, AllOf(HasSubstr("config.json"), HasSubstr(words))) << text;
  }
  box.home.write("config.json", "{}");
  box.project.write(".tenon/config.json", "{\n\n\n  oops");
  EXPECT_THAT(box.tenon({"run", "Hi"}).err, AllOf(HasSubstr(".tenon/config.json"), ContainsRegex("(line |:)4")));
}

TEST(Config, IsTakenAsEditorsSaveIt) {
  const ScriptedModel model(always(says("Hello.")));
  const Sandbox box(model);
  box.home.write("config.json", "\xEF\xBB\xBF{\r\n  /* Mine. */ \"model\": \"anthropic/mine\",\r\n}\r\n\r\n// End");
  EXPECT_THAT(box.tenon({"run", "Hi"}), ExitsWith(0));
  EXPECT_EQ(model.request(0).model, "mine");
  box.home.write("config.json", "\n");
  EXPECT_THAT(box.tenon({"run", "Hi"}), ExitsWith(0));
}

}  // namespace
}  // namespace tenon::test
