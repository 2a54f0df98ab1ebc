// kill -9 at random system calls of the extensions' work. Victim::strike has the checks that hold for all.
#include <atomic>

#include "../soak/victim.hpp"
#include "support.hpp"

namespace tenon::test {
namespace {

int times_in(std::string_view text, std::string_view part) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != npos; ++at) ++count;
  return count;
}

// The server outlives its input and SIGTERM, and has a child in a session of its own.
TEST(Kills, InTheStartOfAnMcpServerAndItsCall) {
  kill_repeatedly({}, [](Victim& victim) {
    const Scratch& home = victim.box.home;
    const json::array arguments{TENON_SOURCE_DIR "/tests/mcp/program.js", "stubborn", "log=" + (home / "log").native()};
    const json::object server{{"command", "node"}, {"args", arguments}};
    victim.box.configure({{"mcpServers", json::object{{"s", server}}}});
    victim.turn({});
    home.write("log", "");
    const auto echo = [](std::string_view text) { return calls("mcp__s__echo", {{"text", text}}); };

    victim.strike([&] { victim.turn({echo("first"), echo("second")}); },
                  [&] { return !home.read("log").empty() && victim.shows("mcp__s__echo: in_progress"); });
    const std::string log = home.read("log");
    EXPECT_THAT(times_in(log, "first"), AnyOf(1, victim.shows("mcp__s__echo: completed") ? 1 : 0));
    EXPECT_LE(times_in(log, "second"), times_in(log, "first"));
    victim.turn({echo("again")});
    EXPECT_EQ(victim.model.server.last_request().last_result().text, "again");
    // So that the next round has to start it.
    victim.client().call("_tenon/mcp/set", {{"cwd", victim.box.project.path().native()}, {"server", "s"}});
  });
}

// A stateless server that is its own issuer. Each of its tokens is good for one call of a tool.
class GuardedServer {
 public:
  std::string origin() const { return http_.port().url(); }
  std::atomic<int> issued = 0;

 private:
  json::value answer(const HttpRequest& request) {
    if (request.target.ends_with("oauth-authorization-server")) {
      return json::object{{"issuer", origin()},
                          {"authorization_endpoint", origin() + "/authorize"},
                          {"token_endpoint", origin() + "/token"},
                          {"code_challenge_methods_supported", json::array(1, "S256")}};
    }
    if (request.target == "/token") {
      is_valid_ = true;
      return json::object{{"access_token", fmt::format("made-up-{}", ++issued)}, {"refresh_token", "made-up"}};
    }
    if (!is_valid_ || !request.headers.contains("authorization") || request.method != "POST") return nullptr;
    const json::value message = parse_json(request.body);
    is_valid_ = Peek(message)["method"].text() != "tools/call";
    const json::value to_any_method = parse_json(R"({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}},
        "tools": [{"name": "greet"}], "content": [{"type": "text", "text": "Welcome"}]})");
    return json::object{{"jsonrpc", "2.0"}, {"id", message.at("id")}, {"result", to_any_method}};
  }

  std::atomic<bool> is_valid_ = false;
  HttpServer http_{[this](const HttpRequest& request, HttpConnection& connection) {
    const json::value body = answer(request);
    connection.start_response(body.is_null() ? 401 : 200, {{"content-type", "application/json"}});
    if (!body.is_null()) connection.write_chunk(serialize(body));
    connection.end_response();
  }};
};

void sign_in(Victim& victim) {
  Client& client = victim.client();
  const int request = client.send("_tenon/mcp/login", {{"cwd", victim.box.project.path().native()}, {"server", "r"}});
  const std::string page(client.wait_for("_tenon/mcp/visit")["params"]["url"].text());
  const char* browser = R"(const query = new URL(process.argv[1]).searchParams;
                           fetch(`${query.get("redirect_uri")}?code=a&state=${query.get("state")}`))";
  Process({"/usr/bin/env", "node", "-e", browser, page}, victim.box.shell).finish();
  EXPECT_FALSE(client.response(request)["error"]);
}

TEST(Kills, InASignInAndItsRenewal) {
  GuardedServer server;
  kill_repeatedly({}, [&](Victim& victim) {
    const json::object settings{{"url", server.origin() + "/mcp"}, {"oauth", {{"clientId", "made-up"}}}};
    victim.box.configure({{"mcpServers", json::object{{"r", settings}}}});
    victim.turn({});
    victim.box.tenon({"mcp", "logout", "r"});
    const Reply greet = calls("mcp__r__greet", json::object());
    const int earlier = server.issued;
    bool is_signed_in = false;
    const auto work = [&] {
      sign_in(victim);
      is_signed_in = true;
      victim.turn({greet, greet});
    };
    victim.strike(work, [&] { return server.issued > earlier; });
    if (!is_signed_in) sign_in(victim);
    victim.turn({greet});
    EXPECT_EQ(victim.model.server.last_request().last_result().text, "Welcome");
  });
}

TEST(Kills, InAddingAnMcpServer) {
  kill_repeatedly({}, [round = 0](Victim& victim) mutable {
    const Sandbox& box = victim.box;
    const auto add = [&](const std::string& name) {
      const json::object entry{{"command", "true"}};
      victim.client().call("_tenon/mcp/set",
                           {{"cwd", box.project.path().native()}, {"server", name}, {"entry", entry}});
    };
    const auto count = [&] { return box.tenon_json({"config", "get", "mcpServers", "--json"}).as_object().size(); };
    add(fmt::format("old{}", ++round));
    const std::size_t before = count();
    const Tree records = tree_of(box.home / "projects");

    const bool finished = victim.strike([&] { add(fmt::format("new{}", round)); },
                                        [&] { return tree_of(box.home / "projects") != records; });
    EXPECT_THAT(count(), AnyOf(before + 1, finished ? before + 1 : before));
    EXPECT_THAT(tree_of(box.home / "projects"), SizeIs(1));
  });
}

TEST(Kills, InACommandThatLendsItsRulesAndModel) {
  kill_repeatedly({.mode = "dont-ask"}, [](Victim& victim) {
    const Scratch& project = victim.box.project;
    victim.box.home.write("commands/note.md", markdown("model: haiku\nallowed-tools: Bash, Edit", "Note it."));
    project.write("runs", "");
    victim.turn({});
    const auto work = [&] {
      EXPECT_THAT(victim.model.turn(victim.client(), "/note", {runs("echo ran >>runs")}), EndsWell());
    };
    const bool finished = victim.strike(work, [&] { return victim.shows("user: /note"); });
    EXPECT_THAT(project.read("runs"), AnyOf("ran\n", finished ? "ran\n" : ""));
    victim.turn({runs("touch lent")});
    EXPECT_FALSE(fs::exists(project / "lent"));
    EXPECT_THAT(victim.model.server.last_request().model, Not(HasSubstr("haiku")));
  });
}

// Each round adds the plugin or updates it, and some remove it first.
TEST(Kills, InChangingAPlugin) {
  kill_repeatedly({}, [round = 0](Victim& victim) mutable {
    const Sandbox& box = victim.box;
    const fs::path installed = box.home / "plugins/kit";
    const auto files = [&] { return fs::exists(installed) ? tree_of(installed) : Tree(); };
    const std::string version = fmt::format("Version {}", ++round);
    for (const char* name : {"skills/a/SKILL.md", "commands/b.md", "agents/c.md"})
      box.project.write(fs::path("kit") / name, version);
    const char* commit = "cd kit; git init -q; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm x";
    EXPECT_THAT(Process({"/bin/sh", "-ec", commit}, box.shell).finish(), ExitsWith(0));
    victim.turn({});
    const Tree before = files();
    const bool removes = round % 3 == 0 && !before.empty();
    const auto work = [&] {
      if (removes) victim.client().call("_tenon/plugins/remove", {{"plugin", "kit"}});
      const json::object request{{"cwd", "/"}, {"source", "file://" + (box.project / "kit").native()}};
      victim.client().call("_tenon/plugins/add", request);
    };
    const auto is_at_work = [&] {
      return fs::exists(box.home / "run/scratch") && !fs::is_empty(box.home / "run/scratch");
    };

    const bool finished = victim.strike(work, is_at_work);
    EXPECT_FALSE(is_at_work());
    const Tree now = files();
    const auto fresh = std::ranges::count_if(now, [&](const auto& file) { return file.second.ends_with(version); });
    EXPECT_TRUE(fresh == 3 || (!finished && (now == before || (removes && now.empty()))))
        << testing::PrintToString(now);
    EXPECT_TRUE(now.empty() || fs::is_directory(box.home / "plugins/.data/kit"));
  });
}

}  // namespace
}  // namespace tenon::test
