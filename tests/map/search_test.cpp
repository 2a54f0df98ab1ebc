#include <condition_variable>
#include <csignal>

#include "project.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "tests/support/basics/patience.hpp"

namespace tenon::test {
namespace {

using namespace testing;

// Plays an embedding model that knows three topics, at OpenAI's and at Ollama's address. tests/map/real has a real one.
class TopicModel {
 public:
  struct Behaviour {
    int status = 200;
    int busy_for = 0;  // Requests with code.
    std::size_t most_inputs = 100;
    std::size_t longest = 100'000;
    std::size_t holds_after = npos;  // So many inputs with code.
    bool is_another = false;
    std::string_view refuses = "no text has this";
  };

  std::string url() const { return server_.port().url(); }

  void behave(const Behaviour& behaviour) {
    const std::scoped_lock lock(mutex_);
    behaviour_ = behaviour;
  }

  // The pieces of code that it has embedded since the last call.
  std::vector<std::string> take_code() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(code_, {});
  }

  HttpRequest last_request() {
    const std::scoped_lock lock(mutex_);
    return last_;
  }

  bool wait_until_holding(bool holding) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, patience, [&] { return is_holding_ == holding; });
  }

  void release() const { EXPECT_TRUE(write_all(releases_.write.get(), "x")); }

 private:
  static bool is_code(std::string_view text) { return text.find('\n') != npos; }

  json::array vector_of(std::string_view text) const {
    json::array vector{0.1};
    for (const auto& words : {std::pair("automobile", "engine"), {"meal", "recipe"}, {"melody", "mortise"}}) {
      const bool fits = text.find(words.first) != npos || text.find(words.second) != npos;
      vector.insert(behaviour_.is_another ? vector.begin() : vector.end(), fits ? 1.0 : 0.0);
    }
    return vector;
  }

  void hold(std::unique_lock<std::mutex>& lock, const HttpConnection& connection) {
    is_holding_ = true;
    changed_.notify_all();
    const std::shared_ptr<void> at_the_end(nullptr, [&](void*) {
      lock.lock();
      is_holding_ = false;
      changed_.notify_all();
    });
    lock.unlock();
    connection.wait_for(releases_.read.get());
  }

  void answer(const HttpRequest& request, HttpConnection& connection) {
    std::unique_lock lock(mutex_);
    last_ = request;
    const auto inputs = from_json<std::vector<std::string>>(parse_json(request.body).at("input"));
    const bool has_code = is_code(inputs.at(0));
    if (has_code && code_.size() >= behaviour_.holds_after) hold(lock, connection);
    int status = behaviour_.status;
    if (has_code && behaviour_.busy_for-- > 0) status = 429;
    if (inputs.size() > behaviour_.most_inputs) status = 400;
    for (const std::string& text : inputs) {
      if (text.size() > behaviour_.longest || text.find(behaviour_.refuses) != npos) status = 500;
    }

    const bool is_ollama = request.target == "/api/embed";
    json::array items;
    for (std::size_t n = 0; n < inputs.size() && status == 200; ++n) {
      if (has_code) code_.push_back(inputs[n]);
      if (is_ollama) items.emplace_back(vector_of(inputs[n]));
      if (!is_ollama) items.insert(items.begin(), json::object{{"index", n}, {"embedding", vector_of(inputs[n])}});
    }
    connection.start_response(status, {{"retry-after", "0"}});
    connection.write_chunk(status != 200 ? R"({"error": {"message": "No, for reasons of its own"}})"
                                         : serialize(json::object{{is_ollama ? "embeddings" : "data", items}}));
    connection.end_response();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  Behaviour behaviour_;
  bool is_holding_ = false;
  std::vector<std::string> code_;
  HttpRequest last_;
  Pipe releases_;
  HttpServer server_{[this](const HttpRequest& request, HttpConnection& connection) { answer(request, connection); }};
};

struct Search : MappedProject {
  Search() {
    box.shell.env["OPENAI_BASE_URL"] = embedder.url() + "/v1";
    box.shell.env["OPENAI_API_KEY"] = "made-up-embedding-key-0123456789";
    write("garage.py", "def start_engine():\n    pass\n");
    write("kitchen.rb", "def recipe\n  retries = 3\nend\n");
  }

  void choose_model(int wait_seconds = 600) {
    box.configure({{"embeddings", {{"model", "openai/small"}, {"wait_seconds", wait_seconds}}}});
  }
  void write_many() const {
    for (int n = 0; n < 98; ++n) write(fmt::format("m{}.py", n), "x = 1\n");
  }
  std::string search(std::string_view query) { return call("code_search", {{"query", query}}); }

  TopicModel embedder;
};

TEST_F(Search, WithNoModelRanksByWordsAndSendsNothing) {
  write("docs/net.md", "# Uploads\nSee fetchRemoteFile.\n");
  EXPECT_THAT(search("how are engines started?"),
              AllOf(StartsWith("garage.py:1-2 start_engine\n  def start_engine():\n"), HasSubstr("words alone")));
  EXPECT_THAT(search("\"remote\" AND (files"), StartsWith("docs/net.md:1-2 Uploads\n"));
  EXPECT_THAT(search("retry"), StartsWith("kitchen.rb:1-3\n"));
  EXPECT_THAT(search("automobile"), StartsWith("Nothing was found."));
  EXPECT_THAT(search("?!"), HasSubstr("Say in words"));
  EXPECT_THAT(search(std::string(3'000, 'a')), HasSubstr("longer than 2,000 bytes"));
  EXPECT_THAT(box.tenon({"doctor"}).out, ContainsRegex("ok +search +by words alone"));
  EXPECT_EQ(embedder.last_request().target, "");
}

TEST_F(Search, AProjectThatIsNotTrustedCannotChooseAModel) {
  write(".tenon/config.json", R"({"embeddings": {"model": "openai/small"}})");
  EXPECT_THAT(command("/where engine"), HasSubstr("garage.py"));
  EXPECT_EQ(embedder.last_request().target, "");
}

TEST_F(Search, FindsByMeaningAndByWordsTogether) {
  choose_model();
  EXPECT_THAT(search("automobile"), AllOf(StartsWith("garage.py"), Not(HasSubstr("["))));
  EXPECT_THAT(command("/where meal"), StartsWith("```\nkitchen.rb"));
  EXPECT_THAT(search("retries"), StartsWith("kitchen.rb"));
  EXPECT_EQ(embedder.last_request().target, "/v1/embeddings");
  EXPECT_EQ(embedder.last_request().headers["authorization"], "Bearer made-up-embedding-key-0123456789");
  EXPECT_THAT(box.tenon({"doctor"}).out, ContainsRegex("ok +search +openai/small at .* 4 dimensions; 2 of 2 pieces"));
}

TEST_F(Search, SpeaksToOllamaWithTheModelsPrefixes) {
  box.configure({{"embeddings", {{"model", "ollama/nomic-embed-text"}, {"wait_seconds", 600}}},
                 {"providers", {{"ollama", {{"url", embedder.url() + "/v1"}}}}}});
  EXPECT_THAT(search("meal"), StartsWith("kitchen.rb"));
  EXPECT_EQ(embedder.last_request().target, "/api/embed");
  EXPECT_THAT(embedder.take_code(), AllOf(SizeIs(2), Each(StartsWith("search_document: "))));
}

TEST_F(Search, EmbedsOnlyWhatHasChanged) {
  choose_model();
  const std::string body = ":\n    return '" + std::string(200, 'x') + "'\n";
  write("both.py", "def one()" + body + "def two()" + body);
  search("meal");
  EXPECT_THAT(embedder.take_code(), SizeIs(4));
  write("both.py", "\n\ndef one(melody)" + body + "def two()" + body);
  fs::remove(box.project / "kitchen.rb");
  EXPECT_THAT(search("mortise recipe"), AllOf(StartsWith("both.py:3-4 one"), Not(HasSubstr("kitchen"))));
  EXPECT_THAT(embedder.take_code(), ElementsAre(StartsWith("both.py one\n")));
  EXPECT_THAT(command("/index clear"), HasSubstr("deleted"));
  EXPECT_THAT(command("/index"), HasSubstr("3 of 3 pieces"));
  EXPECT_THAT(embedder.take_code(), SizeIs(3));
}

TEST_F(Search, AWorktreeTakesItsProjectsVectors) {
  choose_model();
  const auto git = [&](const std::string& words) {
    return Process({"/bin/sh", "-c", "git " + words}, box.shell).finish().out;
  };
  git("init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first");
  command("/index");
  command("/worktree new");
  Shell there = box.shell;
  there.cwd = trim(git("worktree list --porcelain | sed -n 's/^worktree //p' | tail -n 1"));
  ASSERT_NE(there.cwd, box.project.path());
  EXPECT_THAT(box.tenon({"run", "/where meal"}, &there).out, StartsWith("```\nkitchen.rb"));
  EXPECT_THAT(embedder.take_code(), SizeIs(2));
}

TEST_F(Search, NeverSendsOrShowsSecretsOrDeniedFiles) {
  write("vault/a.py", "engine = 'withheld'\n");
  write("asked/a.py", "engine = 'withheld'\n");
  write(".env.sh", "engine=withheld\n");
  write("settings.yaml", "engine: withheld\n");
  write(".aws/helper.sh", "engine=withheld\n");
  write("client.py", "engine = 'made-up-embedding-key-0123456789'\n");
  box.shell.env["HOME"] = box.project.path();
  EXPECT_THAT(command("/where engine"), HasSubstr("vault/a.py"));  // So the index has it from before the rule.
  choose_model();
  box.configure({{"mode", "bypass"},
                 {"permissions", json::object{{"deny", json::array{"Read(vault/**)"}},
                                              {"ask", json::array{"Read(asked/**)"}},
                                              {"allow", json::array{"Read(.env*)", "Read(~/.aws/**)"}}}}});
  const auto is_clean = AllOf(Not(HasSubstr("withheld")), Not(HasSubstr("made-up")));
  EXPECT_THAT(search("engine"), AllOf(HasSubstr("client.py"), is_clean));
  EXPECT_THAT(command("/where engine"), AllOf(HasSubstr("client.py"), is_clean));
  EXPECT_THAT(embedder.take_code(), AllOf(SizeIs(3), Each(is_clean)));
}

TEST_F(Search, ShowsAndSendsNoPartOfAKeyWhereALineIsCut) {
  choose_model();
  const std::string key = box.shell.env["OPENAI_API_KEY"];
  write("call.py", fmt::format("def engine({}, key='{}'): pass\n", std::string(100, 'a'), key));
  write("wide.py", fmt::format("engine = '{} {}'{}", std::string(2'370, 'a'), key, std::string(9, '\n')));
  write("cut.md", fmt::format("# Engine {} {}\n", std::string(110, 'a'), key));
  write("whole.md", fmt::format("# Engine {}\n", key));
  const auto is_clean = Not(HasSubstr("made-up"));
  EXPECT_THAT(command("/map"), AllOf(HasSubstr("def engine("), is_clean));
  EXPECT_THAT(call("read", {{"path", "cut.md"}, {"outline", true}}), AllOf(HasSubstr("# Engine"), is_clean));
  EXPECT_THAT(command("/where engine"), AllOf(HasSubstr("cut.md"), HasSubstr("whole.md"), is_clean));
  EXPECT_THAT(embedder.take_code(), AllOf(SizeIs(6), Each(is_clean)));
}

TEST_F(Search, PassesOverAPieceThatTheModelRefuses) {
  choose_model();
  write_many();
  embedder.behave({.refuses = "start_engine"});
  EXPECT_THAT(search("meal"), AllOf(StartsWith("kitchen.rb"), HasSubstr("99 of 100"), HasSubstr("refuses the rest")));
  embedder.behave({});
  EXPECT_THAT(command("/index"), HasSubstr("100 of 100"));
}

TEST_F(Search, FallsBackOnWordsAndSaysWhy) {
  choose_model();
  embedder.behave({.status = 401});
  EXPECT_THAT(search("engine"), AllOf(StartsWith("garage.py"), HasSubstr("words alone"), HasSubstr("reasons of its")));
  EXPECT_THAT(box.tenon({"doctor"}).out, ContainsRegex("FAIL search .*reasons of its own"));
  box.configure({{"embeddings", {{"model", "anthropic/any"}}}});
  EXPECT_THAT(search("engine"), HasSubstr("anthropic has no embeddings"));
}

TEST_F(Search, CopesWithAServerThatIsBusyOrTakesLittle) {
  choose_model();
  write_many();
  write("long.py", "melody = 1\n" + std::string(900, '#') + '\n');
  embedder.behave({.busy_for = 2, .most_inputs = 10, .longest = 400});
  EXPECT_THAT(search("mortise"), AllOf(StartsWith("long.py"), Not(HasSubstr("["))));
}

TEST_F(Search, NoticesAnotherModelUnderTheSameName) {
  choose_model();
  search("meal");
  embedder.behave({.is_another = true});
  EXPECT_THAT(search("meal"), StartsWith("kitchen.rb"));
  EXPECT_THAT(embedder.take_code(), SizeIs(4));
}

TEST_F(Search, AnswersEarlyAndGoesOnAndLosesNothingToAKill) {
  choose_model(0);
  write_many();
  embedder.behave({.holds_after = 64});
  EXPECT_THAT(search("engine"), AllOf(HasSubstr("garage.py"), HasSubstr("of 100 pieces"), HasSubstr("under way")));
  ASSERT_TRUE(embedder.wait_until_holding(true));
  kill_daemon();
  ASSERT_TRUE(embedder.wait_until_holding(false));
  embedder.behave({});
  choose_model();
  EXPECT_THAT(command("/index"), HasSubstr("100 of 100"));
  EXPECT_THAT(embedder.take_code(), SizeIs(100));
}

TEST_F(Search, StopsSendingOnAnInterruptOrACommand) {
  choose_model();
  embedder.behave({.holds_after = 0});
  session().start_turn(R"({"name": "code_search", "arguments": {"query": "meal"}})");
  ASSERT_TRUE(embedder.wait_until_holding(true));
  session().cancel();
  EXPECT_THAT(session().wait_for_turn_end(), Stops("cancelled"));
  ASSERT_TRUE(embedder.wait_until_holding(false));

  choose_model(0);
  command("/index");
  ASSERT_TRUE(embedder.wait_until_holding(true));
  EXPECT_THAT(command("/index stop"), HasSubstr("Nothing is embedded until"));
  EXPECT_TRUE(embedder.wait_until_holding(false));
}

TEST_F(Search, ARuleHoldsFromTheNextBatchOn) {
  choose_model();
  write_many();
  write("vault/a.py", "withheld = 1\n");
  embedder.behave({.holds_after = 0});
  const auto indexing = box.start({"tenon", "run", "/index"});
  ASSERT_TRUE(embedder.wait_until_holding(true));
  box.configure({{"permissions", {{"deny", json::array{"Read(vault/**)"}}}}});
  embedder.release();
  EXPECT_THAT(indexing->finish().out, HasSubstr("settings have changed"));
  EXPECT_THAT(embedder.take_code(), SizeIs(32));
}

TEST_F(Search, MendsADamagedIndexAndForgetsAProjectThatIsGone) {
  {
    const Scratch other;
    Shell there = box.shell;
    there.cwd = other.path();
    EXPECT_THAT(box.tenon({"run", "/index"}, &there).out, HasSubstr("0 pieces"));
  }
  search("engine");
  const std::vector<fs::path> folders(fs::directory_iterator(box.home / "code"), {});
  ASSERT_THAT(folders, SizeIs(1));
  box.home.write(folders[0] / "search-1.db", std::string(9'000, 'x'));
  EXPECT_THAT(search("engine"), StartsWith("garage.py"));
}

TEST_F(Search, ItsCommandsCanBeInterrupted) {
  choose_model();
  embedder.behave({.holds_after = 0});
  for (const char* text : {"/where meal", "/index"}) {
    const auto asking = box.start({"tenon", "run", text});
    ASSERT_TRUE(embedder.wait_until_holding(true));
    ::kill(asking->pid(), SIGINT);
    EXPECT_THAT(asking->finish(), ExitsWith(130));
    ASSERT_TRUE(embedder.wait_until_holding(false));
  }
}

TEST_F(Search, HasLimitsForFilesAndQuestions) {
  std::string text = "def lighthouse(): pass\n";
  while (text.size() < 1 << 20) text += std::string(400, ' ') + '\n';
  write("at.py", text.substr(0, 1 << 20));
  write("past.py", text.substr(0, 1 << 20) + '\n');
  write("minified.py", "def lighthouse(): pass" + std::string(3'000, ' '));
  std::string question = "lighthouse";
  question.resize(2'000, '?');
  EXPECT_THAT(search(question), AllOf(StartsWith("at.py:1"), Not(HasSubstr("past")), Not(HasSubstr("minified"))));
  EXPECT_THAT(search(question + '?'), HasSubstr("longer than 2,000 bytes"));
}

// Every page of both caches in turn is overwritten, or has the file end there. Then a letter of a schema changes.
TEST_F(Search, AnswersTheSameWhereverACacheIsDamaged) {
  constexpr std::size_t page = 4096;
  choose_model();
  for (int n = 0; n < 20; ++n) write(fmt::format("m{}.py", n), fmt::format("def part_{}(): pass\n", n));
  for (const auto& [name, question] : {std::pair("tags-1.db", "/map"), {"search-1.db", "/where automobile start"}}) {
    const std::string answer = command(question);
    ASSERT_THAT(answer, HasSubstr("def start_engine"));
    box.stop_daemon();
    const fs::path file = fs::directory_iterator(box.home / "code")->path() / name;
    const std::string whole = box.home.read(file);
    std::vector<std::string> damaged;
    for (std::size_t at = 0; at < whole.size(); at += page)
      damaged.insert(damaged.end(), {std::string(whole).replace(at, page, page, 'x'), whole.substr(0, at + 100)});
    for (const char* word : {"stamp INTEGER", "porter", "tokenize", "version"}) {
      if (const std::size_t at = whole.find(word); at != npos) damaged.emplace_back(whole)[at] = 'q';
    }
    ASSERT_GE(damaged.size(), 5);
    for (std::size_t n = 0; n < damaged.size(); ++n) {
      box.home.write(file, damaged[n]);
      ASSERT_EQ(command(question), answer) << name << ", case " << n;
      box.stop_daemon();
    }
  }
}

}  // namespace
}  // namespace tenon::test
