// Kills in the work on code and documents. Victim::strike has the checks that hold for all.
#include "victim.hpp"

namespace tenon::test {
namespace {

Reply calls_shelved(std::string_view tool, const json::object& arguments) {
  return calls("call_tool", {{"name", tool}, {"arguments", arguments}});
}

std::string answer_to(Victim& victim, const Reply& call) {
  victim.turn({call});
  return victim.model.server.last_request().last_result().text;
}

// Each of the calls changes files wholly or not at all, so the tree must be one of these. Undo then takes it back.
void strike_changes(Victim& victim, const std::vector<Reply>& steps, const std::vector<Tree>& stages) {
  const auto is_running = [&] { return victim.client().transcript().back().ends_with("in_progress"); };
  const bool finished = victim.strike([&] { victim.turn(steps); }, is_running);
  const Tree now = victim.tree();
  EXPECT_TRUE(finished ? now == stages.back() : std::ranges::count(stages, now) > 0) << testing::PrintToString(now);
  if (now != stages.front()) victim.changes("undo");
  EXPECT_EQ(victim.tree(), stages.front());
}

Tree with_name_replaced(Tree tree, std::string_view from, std::string_view to) {
  for (auto& [path, text] : tree) {
    if (const std::size_t at = text.find(from); at != npos) text.replace(at, from.size(), to);
  }
  return tree;
}

TEST(Kills, InSearchesAndAReplacementAcrossFiles) {
  kill_repeatedly({}, [](Victim& victim) {
    for (const char* name : {"a", "b", "sub/c"}) victim.box.project.write(name, "old_name\n" + numbered_lines(300));
    const Reply seeks = calls("grep", {{"pattern", "(old|new)_name"}});
    const Reply replaces = calls_shelved("replace_in_files", {{"pattern", "old_name"}, {"replacement", "new_name"}});
    const Tree before = victim.tree();
    victim.turn({});
    strike_changes(victim, {seeks, replaces, seeks}, {before, with_name_replaced(before, "old_name", "new_name")});
    EXPECT_EQ(answer_to(victim, seeks), "a:1:old_name\nb:1:old_name\nsub/c:1:old_name");
  });
}

void embed_all_alike(const HttpRequest& request, HttpConnection& connection) {
  const json::array vectors(parse_json(request.body).at("input").as_array().size(), json::array{1, 2});
  connection.start_response(200, {});
  connection.write_chunk(serialize(json::object{{"embeddings", vectors}}));
  connection.end_response();
}

void expect_intact_caches(const Sandbox& box) {
  const fs::path folder = fs::directory_iterator(box.home / "code")->path();
  for (const char* name : {"tags-1.db", "search-1.db"})
    EXPECT_EQ(ask_database(folder / name, "PRAGMA integrity_check"), "ok") << name;
  EXPECT_EQ(ask_database(folder / "search-1.db", "INSERT INTO words (words) VALUES ('integrity-check')"), "");
}

TEST(Kills, InTheMapAndItsEmbeddings) {
  const HttpServer embedder(embed_all_alike);
  kill_repeatedly({.rounds_each = 3}, [&, round = 0](Victim& victim) mutable {
    constexpr int files = 40;  // Enough for tags to be saved, and for two batches of embeddings.
    victim.box.shell.env["OPENAI_BASE_URL"] = embedder.port().url();
    victim.box.shell.env["OPENAI_API_KEY"] = made_up_key;
    victim.box.configure({{"embeddings", {{"model", "openai/small"}, {"wait_seconds", 600}}}});
    const std::string name = fmt::format("def round_{}_", ++round);
    for (int n = 0; n < files; ++n)
      victim.box.project.write(fmt::format("{}.py", n), fmt::format("{}{}(): 0\n", name, n));
    const Reply maps = calls_shelved("repo_map", {});
    const Reply seeks = calls_shelved("code_search", {{"query", "round"}, {"limit", 30}});
    victim.turn({});
    victim.strike([&] { victim.turn({maps, seeks}); },
                  [&] { return victim.client().transcript().back().ends_with("in_progress"); });

    const auto count = [](const std::string& text, const std::string& part) {
      int found = 0;
      for (std::size_t at = 0; (at = text.find(part, at)) != npos; ++at) ++found;
      return found;
    };
    const std::string map = answer_to(victim, maps), places = answer_to(victim, seeks);
    EXPECT_TRUE(count(map, name) == files && count(map, "def ") == files) << map;
    EXPECT_TRUE(count(places, name) == 30 && count(places, "def ") == 30 && count(places, "[") == 0) << places;
    EXPECT_THAT(victim.box.tenon({"run", "/index"}).out, StartsWith("40 of 40 pieces"));
    expect_intact_caches(victim.box);
  });
}

TEST(Kills, InARenameWithItsServerAndFormatter) {
  Sandbox plain;
  plain.shell.env.erase("TENON_LSP");
  if (!testing::Value(plain.tenon({"doctor"}).out, ContainsRegex("  clangd,")))
    GTEST_SKIP() << "clangd is not installed";
  kill_repeatedly({}, [](Victim& victim) {
    const json::object copies{{"command", json::array(1, "cat")}, {"extensions", json::array(1, "c")}};
    victim.box.shell.env.erase("TENON_LSP");
    victim.box.configure({{"lsp", {{"wait_ms", 60'000}}}, {"formatters", json::object{{"copies", copies}}}});
    victim.box.project.write("shape.h", "int area(int side);\n");
    victim.box.project.write("main.c", "#include \"shape.h\"\nint main(void) { return area(2); }\n");
    victim.turn({});
    ASSERT_THAT(victim.box.tenon({"trust", "grant"}), ExitsWith(0));
    const Reply renames =
        calls_shelved("rename_symbol", {{"path", "main.c"}, {"line", 2}, {"symbol", "area"}, {"new_name", "surface"}});
    const Tree before = victim.tree();
    strike_changes(victim, {renames}, {before, with_name_replaced(before, "area", "surface")});
    EXPECT_EQ(
        answer_to(victim, calls_shelved("lsp", {{"action", "definition"}, {"symbol", "area"}, {"path", "main.c"}})),
        "shape.h:1: int area(int side);");
  });
}

TEST(Kills, InTheMakingOfANotebookAndAnImage) {
  const std::string pdf = read_file(TENON_SOURCE_DIR "/tests/documents/samples/invoice.pdf", 1 << 20).value_or("");
  if (Process({"/bin/sh", "-c", "pdftoppm -v"}, Sandbox().shell).finish().status != 0)
    GTEST_SKIP() << "there is no pdftoppm";
  const std::vector<Reply> steps{
      calls_shelved("notebook", {{"path", "a.ipynb"}, {"action", "insert"}, {"source", "1 + 1"}}),
      calls_shelved("image", {{"action", "edit"}, {"path", "a.pdf"}, {"crop", {0, 0, 99, 99}}, {"output", "a.png"}})};
  std::vector<Tree> stages;
  kill_repeatedly({}, [&](Victim& victim) {
    victim.box.project.write("a.pdf", pdf);
    victim.turn({});
    if (stages.empty()) {
      stages.push_back(victim.tree());
      victim.turn(steps);
      stages.insert(stages.end(), 2, victim.tree());
      ASSERT_EQ(stages[1].erase("a.png"), 1);
      victim.changes("undo");
    }
    strike_changes(victim, steps, stages);
  });
}

}  // namespace
}  // namespace tenon::test
