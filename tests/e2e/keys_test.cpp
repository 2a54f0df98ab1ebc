// Where keys come from, where they go, and where they must never show.
#include <sys/stat.h>

#include "lasting.hpp"
#include "protocol/types/codec.hpp"
#include "storage/store.hpp"

namespace tenon::test {
namespace {

const std::string stored_key = "made-up-stored-key-0123456789";
const std::string placeholder = "[TENON-HIDDEN-KEY]";

Outcome log_in(const Sandbox& box, const std::string& provider, std::string_view input) {
  const auto process = box.start({"tenon", "auth", "login", provider});
  process->type(input);
  process->close_input();
  return process->finish();
}

class StoredKeys : public testing::Test {
 protected:
  StoredKeys() {
    point_at(box.shell, model, Format::chat);
    box.shell.env.erase("DEEPSEEK_API_KEY");
  }

  std::string key_sent() const {
    EXPECT_THAT(box.tenon({"run", "Hi"}), ExitsWith(0));
    return model.last_request().key;
  }

  ScriptedModel model{always(says("Hello."))};
  Sandbox box;
};

TEST_F(StoredKeys, SetAProviderUpUntilLogout) {
  ASSERT_THAT(log_in(box, "deepseek", "\xEF\xBB\xBF" + stored_key + "\r\n\r\n"), ExitsWith(0));
  EXPECT_EQ(fs::status(box.home / "credentials.json").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  box.shell.env.erase("DEEPSEEK_BASE_URL");
  box.stop_daemon();
  EXPECT_EQ(key_sent(), stored_key);
  EXPECT_EQ(box.tenon({"auth"}).out, "deepseek  file  " + model.url() + "\n");

  EXPECT_THAT(box.tenon({"auth", "logout", "deepseek"}), ExitsWith(0));
  EXPECT_THAT(files_holding(box.home, stored_key), IsEmpty());
  EXPECT_THAT(box.tenon({"run", "--continue", "Hi"}).err, HasSubstr("`tenon auth login deepseek`"));
  EXPECT_THAT(box.tenon({"auth", "logout", "deepseek"}), ExitsWith(1));
}

TEST_F(StoredKeys, ComeAfterTheConfigAndTheEnvironment) {
  box.shell.env.erase("DEEPSEEK_BASE_URL");
  box.configure({{"providers", {{"deepseek", {{"url", model.url()}}}}}});
  log_in(box, "deepseek", stored_key);
  EXPECT_EQ(key_sent(), stored_key);
  box.shell.env["DEEPSEEK_API_KEY"] = "from-environment";
  EXPECT_EQ(key_sent(), "from-environment");
  box.configure({{"providers", {{"deepseek", {{"url", model.url()}, {"key", "from-config"}}}}}});
  EXPECT_EQ(key_sent(), "from-config");

  const json::value keys = box.tenon_json({"auth", "list", "--json"});
  EXPECT_EQ(Peek(keys)[0]["source"].text(), "providers.deepseek.key in config.json");
  EXPECT_THAT(Peek(keys)[1]["unused"].text(), HasSubstr("comes first"));
  EXPECT_THAT(tenon::serialize(keys), Not(AnyOf(HasSubstr(stored_key), HasSubstr("from-"))));
}

TEST_F(StoredKeys, GoToNoOtherAddress) {
  const ScriptedModel other{always(says("Other."))};
  const auto expect_kept_from_other = [&] {
    Shell shell = box.shell;
    shell.env["DEEPSEEK_BASE_URL"] = other.url();
    EXPECT_THAT(box.tenon({"run", "Hi"}, &shell).err, HasSubstr("came with another address"));
    EXPECT_EQ(other.last_request().key, "");
  };
  log_in(box, "deepseek", stored_key);
  expect_kept_from_other();
  box.shell.env["DEEPSEEK_BASE_URL"] += "/v1/";
  EXPECT_EQ(key_sent(), stored_key);

  box.shell.env.erase("DEEPSEEK_BASE_URL");
  log_in(box, "deepseek", stored_key);
  expect_kept_from_other();
}

TEST_F(StoredKeys, AnAddressMadeFromAVariableCountsToo) {
  EXPECT_THAT(box.tenon({"auth", "login", "azure"}), ExitsWith(2));
  box.shell.env["AZURE_OPENAI_ENDPOINT"] = model.url();
  ASSERT_THAT(log_in(box, "azure", stored_key), ExitsWith(0));
  const ScriptedModel other{always(says("Other."))};
  box.shell.env["AZURE_OPENAI_ENDPOINT"] = other.url();
  EXPECT_THAT(box.tenon({"run", "--model", "azure/gpt-6.2-sol", "Hi"}).err, HasSubstr("needs a key"));
  EXPECT_THAT(other.requests(), IsEmpty());
}

TEST_F(StoredKeys, AreTypedWithoutEcho) {
  Shell terminal = box.shell;
  terminal.terminal = true;
  const auto process = box.start({"tenon", "auth", "login"}, &terminal);
  process->wait_for("Which one?");
  process->type("deepseek\n");
  process->wait_for("(not shown):");
  process->type(stored_key + "\n");
  EXPECT_THAT(process->finish().out, AllOf(HasSubstr("is stored in"), Not(HasSubstr(stored_key))));
  EXPECT_EQ(key_sent(), stored_key);
}

TEST_F(StoredKeys, MistakesStoreAndRepeatNothing) {
  for (const Outcome& outcome :
       {box.tenon({"auth", "login", "deepseek", stored_key}), box.tenon({"auth", "login", stored_key}),
        box.tenon({"auth", "login"}), log_in(box, "deepseek", "\n"), log_in(box, "deepseek", stored_key + "\nmore"),
        log_in(box, "deepseek", std::string(9'000, 'k'))}) {
    EXPECT_THAT(outcome, ExitsWith(2));
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr(stored_key)));
  }
  EXPECT_FALSE(fs::exists(box.home / "credentials.json"));
}

TEST_F(StoredKeys, ADamagedFileIsKeptAndStopsOnlyWhatNeedsIt) {
  box.home.write("credentials.json", "{\"openai\": ");
  EXPECT_THAT(box.tenon({"auth", "login", "deepseek"}).err, HasSubstr("credentials.json is damaged"));
  EXPECT_EQ(box.home.read("credentials.json"), "{\"openai\": ");
  box.shell.env["DEEPSEEK_API_KEY"] = "from-environment";
  EXPECT_EQ(key_sent(), "from-environment");
}

TEST_F(StoredKeys, GoToTheFileWhenNoKeyringAnswers) {
  box.shell.env["DBUS_SESSION_BUS_ADDRESS"] = "unix:path=" + (box.project / "no-bus").string();
  EXPECT_THAT(log_in(box, "deepseek", stored_key).err, HasSubstr("The keyring could not be used"));
  EXPECT_EQ(key_sent(), stored_key);
}

TEST_F(StoredKeys, GoToARealKeyring) {
  if (!fs::exists("/usr/bin/gnome-keyring-daemon") || !fs::exists("/usr/bin/secret-tool")) GTEST_SKIP();
  const std::string script =
      "printf made-up | gnome-keyring-daemon --unlock --components=secrets >/dev/null 2>&1;"
      "printf %s \"$DBUS_SESSION_BUS_ADDRESS\" > bus; echo ready; cat";
  Process bus({"/usr/bin/dbus-run-session", "--", "sh", "-c", script}, box.shell);
  bus.wait_for("ready");
  box.shell.env["DBUS_SESSION_BUS_ADDRESS"] = box.project.read("bus");
  const auto in_keyring = [&] {
    return Process({"/usr/bin/secret-tool", "search", "--all", "service", "tenon"}, box.shell).finish().out;
  };

  log_in(box, "deepseek", "made-up-former-key");
  EXPECT_EQ(key_sent(), "made-up-former-key");
  EXPECT_THAT(log_in(box, "deepseek", stored_key).out, HasSubstr("the system's keyring"));
  EXPECT_EQ(key_sent(), stored_key);
  EXPECT_THAT(in_keyring(), AllOf(HasSubstr(stored_key), Not(HasSubstr("former"))));
  EXPECT_THAT(files_holding(box.home, stored_key), IsEmpty());

  Shell without_bus = box.shell;
  without_bus.env.erase("DBUS_SESSION_BUS_ADDRESS");
  EXPECT_THAT(box.tenon({"run", "Hi"}, &without_bus).err, HasSubstr("The keyring did not give the key of deepseek"));

  EXPECT_THAT(box.tenon({"auth", "logout", "deepseek"}), ExitsWith(0));
  EXPECT_EQ(in_keyring(), "");
  bus.close_input();
  bus.finish();
}

void use_key_command(Sandbox& box, const ModelServer& model, std::string_view command) {
  box.shell.env["RUNS"] = box.project / "runs";
  box.configure({{"model", "corp/coder"}, {"providers", {{"corp", {{"url", model.url()}, {"key_command", command}}}}}});
}

constexpr std::string_view counting_command = R"sh(echo >> "$RUNS"; echo "key-$WHO$(wc -l < "$RUNS")")sh";

TEST(KeyCommand, RunsOnceForEachEnvironment) {
  const ScriptedModel model{always(says("Hello."))};
  Sandbox box;
  use_key_command(box, model, counting_command);
  Shell other = box.shell;
  other.env["WHO"] = "other-";
  for (const Shell* shell : {&box.shell, &other, &box.shell}) box.tenon({"run", "Hi"}, shell);
  EXPECT_EQ(model.request(0).key, "key-1");
  EXPECT_EQ(model.request(1).key, "key-other-2");
  EXPECT_EQ(model.request(2).key, "key-1");
}

TEST(KeyCommand, RunsAgainWhenItsKeyIsRefused) {
  const ScriptedModel model{
      [](const Request& request) { return request.key == "key-4" ? says("Hello.") : fails(401, "Expired"); }};
  Sandbox box;
  use_key_command(box, model, counting_command);
  EXPECT_THAT(box.tenon({"run", "Hi"}).err, HasSubstr("check providers.corp.key_command"));
  EXPECT_THAT(model.requests(), SizeIs(2));
  EXPECT_EQ(box.tenon({"run", "Hi"}).out, "Hello.\n");
}

TEST(KeyCommand, SaysWhatWentWrong) {
  const ScriptedModel model{always(says("Hello."))};
  Sandbox box;
  for (const auto& [command, words] :
       std::map<std::string, std::string>{{"echo locked >&2; exit 3", "status 3: locked"},
                                          {"true", "is empty"},
                                          {"echo one; echo two", "a line break"},
                                          {"yes", "far more than a key"}}) {
    use_key_command(box, model, command);
    const Outcome outcome = box.tenon({"run", "Hi"});
    EXPECT_THAT(outcome, ExitsWith(1));
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("providers.corp.key_command"), HasSubstr(words)));
  }
  EXPECT_THAT(model.requests(), IsEmpty());
}

TEST(KeyCommand, EndsWithAnInterrupt) {
  const ScriptedModel model{always(says("Hello."))};
  Sandbox box;
  const Witness witness;
  use_key_command(box, model, witness.endless());
  Client client = box.connect(1);
  client.start_turn("Hi");
  witness.wait_until_ready();
  client.cancel();
  EXPECT_THAT(client.wait_for_turn_end(), Stops("cancelled"));
  witness.wait_until_gone();
}

// Once the daemon has stopped, nothing that was stored, logged, shown or sent may hold the key.
void expect_nowhere(const std::string& key, const Sandbox& box, const Client& client, const ModelServer& model) {
  for (const Peek frame : client.received([](Peek) { return true; })) {
    EXPECT_THAT(tenon::serialize(frame.value()), Not(HasSubstr(key)));
  }
  for (const Request& request : model.requests()) EXPECT_THAT(tenon::serialize(request.body), Not(HasSubstr(key)));
  for (const fs::path& file : files_holding(box.home, key)) {
    EXPECT_THAT(file.filename().string(), AnyOf("config.json", "credentials.json"));
  }
  storage::Store(box.home / "tenon.db").read(client.session(), {}, [&](Seq seq, const Entry& entry) {
    EXPECT_EQ(tenon::serialize(to_json(entry)).find(key), std::string::npos)
        << "entry " << seq;  // With blobs unpacked.
  });
}

TEST(HiddenKeys, OfEveryKindShowNowhere) {
  const std::vector<std::string> keys{std::string(made_up_key), stored_key, "made-up-config-key-0123",
                                      "made-up-header-key-0123"};
  const ScriptedModel model{runs(R"(cat "$TENON_HOME"/*.json .env; env)"),
                            reads(".env"),
                            edits(".env", "A=1", "A=2"),
                            runs("cat .env; seq 8000"),
                            says("It is " + keys[0] + "."),
                            fails(400, "Bad " + keys[2])};
  Sandbox box(model);
  box.configure({{"providers", {{"groq", {{"key", keys[2]}, {"headers", {{"Authorization", "Bearer " + keys[3]}}}}}}}});
  log_in(box, "mistral", stored_key);
  box.shell.env["COPY"] = keys[2];
  box.project.write(".env", "A=1\nKEY=" + keys[0] + "\n");
  box.project.write("AGENTS.md", "Deploy with " + keys[1]);

  Client client = box.connect();
  client.start_turn("Use " + keys[0]);
  for (int approvals = 0; approvals < 4; ++approvals) client.approve(client.wait_for_approval());
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(client.turn("Again").error, HasSubstr("Bad " + placeholder));
  box.stop_daemon();

  for (const std::string& key : keys) expect_nowhere(key, box, client, model);
  EXPECT_THAT(model.request(1).last_result().text, AllOf(HasSubstr("KEY=" + placeholder), Not(HasSubstr("COPY="))));
  EXPECT_THAT(model.last_request().user_text(), Not(HasSubstr("Deploy with")));  // They did not seem to change.
  EXPECT_THAT(client.transcript(), Contains("agent: It is " + placeholder + "."));
  EXPECT_EQ(box.project.read(".env"), "A=2\nKEY=" + keys[0] + "\n");
  expect_prompt_only_grew(model);
}

TEST(HiddenKeys, InLiveOutputThatComesInPieces) {
  const ScriptedModel model{runs("cat first; cat gate; cat second; cat gate2"), says("Done.")};
  Sandbox box(model, "bypass");
  box.project.write("first", fmt::format("<{}", made_up_key.substr(0, 12)));
  box.project.write("second", fmt::format("{}>", made_up_key.substr(12)));
  for (const char* gate : {"gate", "gate2"}) ASSERT_EQ(::mkfifo((box.project / gate).c_str(), 0600), 0);
  Client client = box.connect();
  client.start_turn("Go");
  std::string shown;
  for (const char* gate : {"gate", "gate2"}) {
    shown += client.wait_for_update("tool_call_content_chunk")["content"]["content"]["text"].text();
    Process({"/bin/sh", "-c", fmt::format(": > {}", gate)}, box.shell).finish();
  }
  EXPECT_EQ(shown, "<" + placeholder + ">");
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
}

TEST(HiddenKeys, InASessionThatHasHadNoTurn) {
  const ScriptedModel model{says("I see.")};
  Sandbox box(model);
  const std::string key(made_up_key);
  box.shell.env["COPY"] = key;
  box.project.write(".env", "KEY=" + key + "\n");
  Client client = box.connect();
  for (const char* command : {"/goal ", "/todo add "}) {
    client.new_session();
    EXPECT_THAT(client.turn(command + key), EndsWell());
  }
  client.new_session();
  client.call_on_session("_tenon/goal/set", {{"text", key}});
  client.new_session();
  client.call_on_session("_tenon/todos/set",
                         {{"todos", json::array{json::object{{"content", key}, {"status", "pending"}}}}});

  client.new_session();
  EXPECT_THAT(client.turn("/run cat .env; echo \"<$COPY>\""), EndsWell());
  EXPECT_THAT(client.turn("Well?"), EndsWell());
  EXPECT_THAT(model.request(0).user_text(), HasSubstr("KEY=" + placeholder + "\n<>"));
  box.stop_daemon();
  EXPECT_THAT(files_holding(box.home, key), IsEmpty());
}

TEST(HiddenKeys, OfAClientThatJoinsATurn) {
  const ScriptedModel model{holds() + says("One."), says("Two.")};
  Sandbox box(model);
  Client first = box.connect();
  first.start_turn("Hi");
  model.wait_for_holds(1);
  box.shell.env["MISTRAL_API_KEY"] = stored_key;
  Client second = box.connect();
  second.attach(first.session());
  prompt(second, "Use " + stored_key, {{"background", true}});
  const Peek queued = first.wait_for("_tenon/queue")["params"]["messages"];
  EXPECT_THAT(texts_of(queued, "text"), ElementsAre("Use " + placeholder));
  model.release();
  EXPECT_THAT(first.wait_for_turn_end(), EndsWell());
  box.stop_daemon();
  EXPECT_THAT(files_holding(box.home, stored_key), IsEmpty());
}

TEST(HiddenKeys, AreNeverCutByAnEdit) {
  const ScriptedModel model{
      reads(".env"), calls(Calls{"edit", R"({"path":".env","old_string":"made","new_string":"x","replace_all":true})"}),
      edits(".env", "A=made", "A=2"), says("Done.")};
  Sandbox box(model, "bypass");
  box.project.write(".env", fmt::format("A=made\nKEY={}\n", made_up_key));
  EXPECT_THAT(box.tenon({"run", "Go"}), ExitsWith(0));
  EXPECT_THAT(model.request(2).last_result().text, HasSubstr("hidden from you"));
  EXPECT_EQ(box.project.read(".env"), fmt::format("A=2\nKEY={}\n", made_up_key));
}

TEST(HiddenKeys, AreNeverCutByADryRunOrTheEndOfALongLine) {
  const ScriptedModel model{
      calls("replace_in_files", {{"pattern", "made"}, {"replacement", "x"}, {"path", "a.txt"}, {"dry_run", true}}) +
          reads("long.txt"),
      says("Done.")};
  Sandbox box(model, "bypass");
  box.project.write("a.txt", fmt::format("made {}\n", made_up_key));
  std::string keys;
  for (std::size_t shift = 1; shift < 4; ++shift) {
    keys += '\n' + std::string(shift * 7, '#');
    while (keys.size() < shift * 4'000) keys += fmt::format(" {}", made_up_key);
  }
  box.project.write("long.txt", keys);
  EXPECT_THAT(box.tenon({"run", "Go"}), ExitsWith(0));
  const auto results = model.request(1).results;
  EXPECT_THAT(results.at(0).text, HasSubstr("x " + placeholder));
  EXPECT_THAT(results.at(1).text, AllOf(HasSubstr("Line cut"), Not(ContainsRegex("[^] ]… .Line cut"))));
}

TEST(HiddenKeys, AreNeverOverwrittenByThePlaceholder) {
  const ScriptedModel model{reads(".env"),
                            writes(".env", "A=2\nKEY=" + placeholder + "\n") +
                                edits(".env", "A=1", "A=" + placeholder) +
                                runs("echo 'KEY=" + placeholder + "' > .env") +
                                calls(Calls{"write", R"({"path":".env","content":"[TENON\u002dHIDDEN-KEY]"})"}),
                            says("Done.")};
  Sandbox box(model, "bypass");
  const std::string text = fmt::format("A=1\nKEY={}\n", made_up_key);
  box.project.write(".env", text);
  EXPECT_THAT(box.tenon({"run", "Go"}), ExitsWith(0));
  for (std::size_t n = 1; n <= 4; ++n) EXPECT_THAT(model.request(2).results.at(n).text, HasSubstr("hidden from you"));
  EXPECT_EQ(box.project.read(".env"), text);
}

}  // namespace
}  // namespace tenon::test
