// The life of the daemon: how it starts, is found, and stops.
#include <csignal>

#include "e2e.hpp"

namespace tenon::test {
namespace {

TEST(Daemon, StartsOnDemandAndStopsThroughItsSocket) {
  const ScriptedModel model{says("Hello.")};
  const Sandbox box(model);
  EXPECT_THAT(box.tenon({"daemon", "status", "--json"}), ExitsWith(1));
  EXPECT_EQ(box.daemon_pid(), 0);

  EXPECT_THAT(box.tenon({"run", "Hi"}), ExitsWith(0));
  const json::value status = box.tenon_json({"daemon", "status", "--json"});
  EXPECT_EQ(status.at("pid"), box.daemon_pid());
  EXPECT_EQ(Peek(status)["socket"].text(), box.socket().string());
  EXPECT_THAT(box.tenon({"--version"}).out, HasSubstr(status.at("version").as_string().c_str()));

  const Fd ended = watch_process(box.daemon_pid());
  box.stop_daemon();
  wait_readable({ended.get()}, "the daemon to end");
  EXPECT_THAT(box.tenon({"daemon", "status"}), ExitsWith(1));
  EXPECT_THAT(box.tenon({"daemon", "stop"}), ExitsWith(0));
}

TEST(Daemon, IsOneWhenTwentyClientsStartAtOnce) {
  const ScriptedModel model(always(says("Hello.")));
  const Sandbox box(model);
  std::array<std::unique_ptr<Process>, 20> clients;
  for (auto& client : clients) client = box.start({"tenon", "run", "Hi"});
  for (auto& client : clients) EXPECT_THAT(client->finish(), ExitsWith(0));
  EXPECT_EQ(box.tenon_json({"sessions", "--json"}).as_array().size(), clients.size());
  box.stop_daemon();
  EXPECT_FALSE(fs::exists(box.home / "tenon.db-wal")) << "something still has the store open";
}

TEST(Daemon, LeavesTheRunningOneAlone) {
  const Sandbox box;
  Client client = box.connect();
  const pid_t first = box.daemon_pid();
  box.start({"tenond"})->finish();
  EXPECT_THAT(box.tenon({"daemon", "start"}), ExitsWith(0));
  EXPECT_EQ(box.daemon_pid(), first);
  EXPECT_THAT(client.new_session(), Not(IsEmpty()));
}

TEST(Daemon, StartsOverTheRemainsOfAKilledOne) {
  const Sandbox box;
  box.connect();
  box.kill_daemon();
  EXPECT_THAT(box.tenon({"daemon", "status"}), ExitsWith(1));
  EXPECT_THAT(box.connect().new_session(), Not(IsEmpty()));
}

TEST(Daemon, KeepsItsSocketAndStoreFromOtherUsers) {
  Sandbox box;
  box.shell.umask = 0;
  fs::permissions(box.home.path(), fs::perms::all);
  box.connect().new_session();
  for (const char* name : {"run/tenond.sock", "tenon.db", "logs/tenond.log"}) {
    fs::perms open = fs::perms::group_read | fs::perms::others_read;
    for (fs::path path = box.home / name; path != box.home.path().parent_path(); path = path.parent_path()) {
      open &= fs::status(path).permissions();
    }
    EXPECT_EQ(open, fs::perms::none) << name;
  }
}

TEST(Daemon, FollowsXdgWithoutTenonHome) {
  const ScriptedModel model{says("Hello.")};
  const Sandbox box(model);
  const Scratch xdg;
  Shell shell = box.shell;
  shell.env.erase("TENON_HOME");
  for (const char* kind : {"CONFIG", "DATA", "STATE"}) shell.env[fmt::format("XDG_{}_HOME", kind)] = xdg / kind;
  xdg.write("CONFIG/tenon/config.json", R"({"model": "anthropic/from-xdg"})");
  EXPECT_THAT(box.tenon({"run", "Hi"}, &shell), ExitsWith(0));
  EXPECT_THAT(box.tenon({"daemon", "stop"}, &shell), ExitsWith(0));
  EXPECT_EQ(model.request(0).model, "from-xdg");
  EXPECT_TRUE(fs::exists(xdg / "DATA/tenon/tenon.db"));
  EXPECT_TRUE(fs::exists(xdg / "STATE/tenon/tenond.log"));
}

TEST(Daemon, WorksInAHomeTooDeepForASocketAddress) {
  const ScriptedModel model{says("Hello.")};
  const Sandbox box(model);
  Shell shell = box.shell;
  shell.env["TENON_HOME"] = box.home / std::string(150, 'x') / "with space";
  EXPECT_EQ(box.tenon({"run", "--model", "anthropic/any", "Hi"}, &shell).out, "Hello.\n");
  EXPECT_THAT(box.tenon({"daemon", "stop"}, &shell), ExitsWith(0));
}

TEST(Daemon, WritesNoKeyToItsLogOrStore) {
  const ScriptedModel model{runs("env"), fails(401, fmt::format("Incorrect API key: {}", made_up_key))};
  const Sandbox box(model, "bypass");
  EXPECT_THAT(box.tenon({"run", "Show the environment"}), ExitsWith(1));
  EXPECT_THAT(model.request(1).last_result().text, AllOf(HasSubstr("TENON_HOME="), Not(HasSubstr(made_up_key))));
  box.stop_daemon();
  EXPECT_THAT(box.home.read("logs/tenond.log"), Not(IsEmpty()));
  EXPECT_THAT(files_holding(box.home, made_up_key), IsEmpty());
}

TEST(Daemon, RotatesItsLog) {
  const Sandbox box;
  const std::size_t huge = std::size_t{64} << 20;
  box.home.write("logs/tenond.log", "old\n");
  fs::resize_file(box.home / "logs/tenond.log", huge);
  box.connect().new_session();
  box.stop_daemon();
  EXPECT_LT(fs::file_size(box.home / "logs/tenond.log"), huge);
}

TEST(Daemon, TakesItsCommandsWithItHoweverItEnds) {
  for (const int signal : {0, SIGTERM, SIGKILL}) {
    const Witness job, command;
    const ScriptedModel model{runs(job.watch("setsid sleep 300 & echo up")), runs(command.endless())};
    const Sandbox box(model, "bypass");
    Client client = box.connect();
    client.start_turn("Start both");
    command.wait_until_ready();
    EXPECT_TRUE(job.sees_any());

    const Fd ended = watch_process(box.daemon_pid());
    ASSERT_TRUE(ended);
    signal == 0 ? box.stop_daemon() : static_cast<void>(::kill(box.daemon_pid(), signal));
    wait_readable({ended.get()}, "the daemon to end");
    job.wait_until_gone();
    command.wait_until_gone();
  }
}

using Stdio = EachVersion;
INSTANTIATE_TEST_SUITE_P(Acp, Stdio, both_versions);

TEST_P(Stdio, TenonAcpRelaysToTheSharedDaemon) {
  const ScriptedModel model{runs("echo $WHO"), says("Done.")};
  const Sandbox box(model, "bypass");
  Client watcher = box.connect();
  Shell editor = box.shell;
  editor.env["WHO"] = "the-editor";
  Client client(Peer(box.start({"tenon", "acp"}, &editor)), GetParam(), editor.cwd);
  watcher.attach(client.new_session());
  EXPECT_THAT(client.turn("Who?"), EndsWell());
  EXPECT_THAT(watcher.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(model.request(1).last_result().text, HasSubstr("the-editor"));

  client.close();
  EXPECT_THAT(client.process().finish(), ExitsWith(0));
  EXPECT_NE(box.daemon_pid(), 0);
}

TEST_P(Stdio, TenondServesItselfAndEndsWithItsInput) {
  const ScriptedModel model{says("Hello.")};
  const Sandbox box(model);
  Client client(Peer(box.start({"tenond", "--stdio"})), GetParam(), box.shell.cwd);
  EXPECT_THAT(client.turn("Hi"), EndsWell());
  EXPECT_EQ(box.daemon_pid(), client.process().pid());
  client.close();
  EXPECT_THAT(client.process().finish(), ExitsWith(0));
  EXPECT_THAT(box.attach(client.session()).transcript(), ElementsAre("user: Hi", "agent: Hello."));
}

TEST_P(Stdio, TenondRelaysWhenADaemonRuns) {
  const ScriptedModel model{says("Hello.")};
  const Sandbox box(model);
  Client watcher = box.connect();
  Client client(Peer(box.start({"tenond", "--stdio"})), GetParam(), box.shell.cwd);
  watcher.attach(client.new_session());
  EXPECT_THAT(client.turn("Hi"), EndsWell());
  EXPECT_THAT(watcher.wait_for_turn_end(), EndsWell());
}

TEST(StdioRelay, EndsWhenTheDaemonDies) {
  const Sandbox box;
  Client client(Peer(box.start({"tenon", "acp"})), 2, box.shell.cwd);
  box.kill_daemon();
  EXPECT_THAT(client.process().finish(), ExitsWith(1));
}

}  // namespace
}  // namespace tenon::test
