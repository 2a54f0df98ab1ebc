// `tenon config`, profiles, and settings that change during a turn.
#include "e2e.hpp"

namespace tenon::test {
namespace {

TEST(Config, SetKeepsTheFileAsItWasSaved) {
  const Sandbox box;
  box.home.write("real.json", "\xEF\xBB\xBF// Mine\r\n{\r\n    \"retries\": 2, // Few\r\n}\r\n");
  fs::create_symlink("real.json", box.home / "config.json");
  EXPECT_THAT(box.tenon({"config", "set", "retries", "3"}), ExitsWith(0));
  EXPECT_THAT(box.tenon({"config", "set", "mode", "auto"}), ExitsWith(0));
  EXPECT_EQ(box.home.read("real.json"),
            "\xEF\xBB\xBF// Mine\r\n{\r\n    \"retries\": 3, // Few\r\n    \"mode\": \"auto\",\r\n}\r\n");
  EXPECT_EQ(box.tenon({"config", "get", "mode"}).out, "auto\n");
  EXPECT_THAT(box.tenon({"config", "unset", "retries"}), ExitsWith(0));
  EXPECT_EQ(box.tenon({"config", "get", "retries"}).out, "4\n");
  EXPECT_EQ(box.tenon({"config", "path"}).out, (box.home / "config.json").native() + '\n');
}

TEST(Config, ThatIsNotUtf8IsRefusedNotMisread) {
  const Sandbox box;
  const std::string latin1 = "{\n\"permissions\": {\"deny\": [\"Read(priv\xE9/**)\"]}}";
  box.project.write("saved.json", latin1);
  EXPECT_THAT(box.tenon({"config", "import", "saved.json"}).err, HasSubstr("line 2 is not UTF-8"));
  box.home.write("config.json", latin1);
  EXPECT_THAT(box.tenon({"config", "get"}).err, HasSubstr("config.json: line 2 is not UTF-8"));
  box.home.write("config.json", std::string("\xFF\xFE{\0}\0", 6));
  EXPECT_THAT(box.tenon({"config", "get"}).err, HasSubstr("config.json: line 1 is not UTF-8"));
}

TEST(Config, ACommentEndsAtACarriageReturnToo) {
  const Sandbox box;
  box.home.write("config.json", "// Mine\r{\"retries\": 2}\r");
  EXPECT_EQ(box.tenon({"config", "get", "retries"}).out, "2\n");
}

TEST(Config, ARuleCopiedWithTypographyIsRefusedNotIdle) {
  const Sandbox box;
  EXPECT_THAT(box.tenon({"permissions", "deny", "Bash(git\u00A0push *)"}).err, HasSubstr("no-break space"));
  EXPECT_THAT(box.tenon({"permissions", "deny", "Bash(git push –force *)"}).err, HasSubstr("dash"));
  EXPECT_THAT(box.tenon({"permissions", "deny", "Read(Kim’s notes/**)"}), ExitsWith(0));
}

TEST(Config, ARuleThatCannotBeReadIsMarkedInTheList) {
  const Sandbox box;
  box.home.write("config.json",
                 R"-({"permissions": {"deny": ["Bash(git push", "Read(.env)", 7], "folders": ["a b"]}})-");
  const json::value rules = box.tenon_json({"permissions", "--json"});
  EXPECT_THAT(Peek(rules)[0]["problem"].text(), HasSubstr("brackets"));
  EXPECT_FALSE(Peek(rules)[1]["problem"]);
  EXPECT_EQ(Peek(rules)[2]["rule"].text(), "7");
  EXPECT_TRUE(Peek(rules)[2]["problem"]);
  EXPECT_FALSE(Peek(rules)[3]["problem"]);
  EXPECT_THAT(box.tenon({"permissions"}).out, ContainsRegex("Bash.git push\n +Broken: "));
}

TEST(Config, SetRefusesWhatIsWrongAndLosesNothing) {
  const Sandbox box;
  const std::string text = "{\"retries\": 2} // Mine\n";
  box.home.write("config.json", text);
  for (const auto& [key, value] : std::vector<std::pair<std::string, std::string>>{{"mode", "yolo"},
                                                                                   {"retries", "many"},
                                                                                   {"retries", "1.5"},
                                                                                   {"encoding", "latin-one"},
                                                                                   {"compact_at", "101"},
                                                                                   {"limits.costs", "1"},
                                                                                   {"limits", "{\"costs\": 1}"},
                                                                                   {"a..b", "1"},
                                                                                   {"permissions.deny", "rm *"},
                                                                                   {"failover", "[\"a"},
                                                                                   {"profile", "none"},
                                                                                   {"providers.x.key", "made-up"}}) {
    EXPECT_THAT(box.tenon({"config", "set", key, value}), ExitsWith(2)) << key << ' ' << value;
  }
  EXPECT_EQ(box.home.read("config.json"), text);
  box.home.write("config.json", "{\n\"retries\": ");
  EXPECT_THAT(box.tenon({"config", "set", "mode", "auto"}).err, HasSubstr("config.json"));
  EXPECT_EQ(box.home.read("config.json"), "{\n\"retries\": ");
}

TEST(Config, SetCanMendAWrongValue) {
  const Sandbox box;
  box.home.write("config.json", R"({"mode": "yolo"})");
  EXPECT_THAT(box.tenon({"config", "set", "mode", "plan"}), ExitsWith(0));
  EXPECT_THAT(box.tenon({"config", "set", "providers.x.models.\"m-4.1\".context", "8000"}), ExitsWith(0));
  EXPECT_EQ(Peek(box.tenon_json({"config", "get"}))["providers"]["x"]["models"]["m-4.1"]["context"].integer(), 8000);
}

TEST(Config, SetInAProjectTrustsOnlyWhatTheUserWrote) {
  const Sandbox box;
  EXPECT_THAT(box.tenon({"config", "set", "--project", "mode", "auto"}), ExitsWith(0));
  EXPECT_EQ(box.tenon({"config", "get", "mode"}).out, "auto\n");
  box.project.write(".tenon/config.json", R"({"mode": "bypass"})");
  EXPECT_THAT(box.tenon({"config", "set", "--project", "retries", "1"}), ExitsWith(0));
  EXPECT_EQ(box.tenon({"config", "get", "mode"}).out, "ask\n");
}

TEST(Config, ExportAndImportCarryNoSecrets) {
  const Sandbox from;
  const Sandbox to;
  from.home.write("config.json", R"~({"limits": {"cost": 0.5}, "permissions": {"deny": ["Read(a)"]},
    "providers": {"x": {"url": "http://localhost:1", "key": "tangerine", "headers": {"A": "tangerine"}}}})~");
  for (const std::vector<std::string>& arguments :
       std::vector<std::vector<std::string>>{{"config", "export"},
                                             {"config", "get"},
                                             {"config", "get", "providers.x.key"},
                                             {"config", "get", "providers.x.headers.A"}}) {
    const Outcome outcome = from.tenon(arguments);
    EXPECT_THAT(outcome.out + outcome.err, AllOf(Not(HasSubstr("tangerine")), HasSubstr("secret")));
  }
  to.home.write("config.json",
                R"~({"permissions": {"deny": ["Read(b)"]}, /* Mine */ "providers": {"x": {"key": "own"}}})~");
  to.project.write("theirs.json", "\xEF\xBB\xBF" + from.tenon({"config", "export"}).out + "\r\n");
  EXPECT_THAT(to.tenon({"config", "import", "theirs.json"}), ExitsWith(0));
  EXPECT_EQ(to.tenon({"config", "get", "limits.cost"}).out, "0.5\n");
  EXPECT_EQ(to.tenon({"config", "get", "permissions.deny"}).out, "[\"Read(b)\", \"Read(a)\"]\n");
  const std::string imported = to.home.read("config.json");
  EXPECT_THAT(imported, AllOf(HasSubstr("/* Mine */"), HasSubstr("\"own\""), HasSubstr("localhost")));

  to.project.write("theirs.json", R"({"retries": 9, "mode": "yolo"})");
  EXPECT_THAT(to.tenon({"config", "import", "theirs.json"}), ExitsWith(2));
  EXPECT_EQ(to.home.read("config.json"), imported);
}

TEST(Profiles, ComeFromTheFlagOrTheVariableAndStayWithTheSession) {
  const ScriptedModel model{always(says("Yes."))};
  Sandbox box(model);
  box.configure(
      {{"profiles",
        parse_json(R"({"a": {"model": "anthropic/of-a", "providers": {"anthropic": {"headers": {"X-Team": "a"}}}},
                                             "b": {"model": "anthropic/of-b"}})")}});
  const auto model_of = [&](const std::vector<std::string>& arguments) {
    EXPECT_THAT(box.tenon(arguments), ExitsWith(0));
    return model.last_request().model;
  };
  box.shell.env["TENON_PROFILE"] = "a";
  EXPECT_EQ(model_of({"run", "--profile", "b", "Hi"}), "of-b");
  EXPECT_EQ(model_of({"run", "--model", "anthropic/mine", "Hi"}), "mine");
  EXPECT_EQ(model_of({"run", "Hi"}), "of-a");
  box.shell.env.erase("TENON_PROFILE");
  box.stop_daemon();
  EXPECT_EQ(model_of({"run", "--continue", "Hi"}), "of-a");
  EXPECT_EQ(model.last_request().http.headers["x-team"], "a");
  EXPECT_EQ(model_of({"run", "--continue", "--profile", "b", "Hi"}), "of-b");
  EXPECT_THAT(box.tenon({"run", "--profile", "c", "Hi"}), ExitsWith(2));
}

TEST(Reloading, ANewRuleHoldsFromTheNextCallAndABrokenFileWidensNothing) {
  const ScriptedModel model{runs("touch first"), reads("a.txt"), runs("touch second"), reads("a.txt"), says("Done.")};
  Sandbox box(model);
  box.project.write("a.txt", "tangerine\n");
  Client client = box.connect();
  client.start_turn("Go");
  const Peek first = client.wait_for_approval();
  box.configure({{"permissions", parse_json(R"~({"deny": ["Read(a.txt)"]})~")}});
  client.approve(first);
  const Peek second = client.wait_for_approval();
  box.home.write("config.json", "{\"permissions\": ");
  client.approve(second);
  client.wait_for_turn_end();
  EXPECT_THAT(model.request(2).last_result().text, HasSubstr("deny rule Read(a.txt)"));
  EXPECT_THAT(model.request(4).last_result().text, AllOf(HasSubstr("config.json"), Not(HasSubstr("tangerine"))));
}

}  // namespace
}  // namespace tenon::test
