// The provider `local`, against a hub and a llama-server of our own. tests/local/real has the real ones.
#include <atomic>
#include <csignal>

#include <fmt/ranges.h>
#include <openssl/sha.h>

#include "e2e.hpp"

namespace tenon::test {
namespace {

constexpr std::string_view stored = "models/Qwen3-4B-Q4_K_M.gguf";
constexpr std::string_view stored_part = "models/Qwen3-4B-Q4_K_M.gguf.part";

std::string made_up_weights() {
  std::string bytes = "GGUF";
  for (int i = 0; bytes.size() < 3'000'000; ++i) bytes += std::to_string(i);
  return bytes;
}

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> sum{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), sum.data());
  return fmt::format("{:02x}", fmt::join(sum, ""));
}

void respond(HttpConnection& connection, int status, const Headers& headers, std::string_view body = "") {
  connection.start_response(status, headers);
  connection.write_chunk(body);
  connection.end_response();
}

// Like Hugging Face, it describes a file and redirects to another server for its bytes.
class Hub {
 public:
  enum class Halfway { goes_on, drops, holds };

  std::string url() const { return front_.port().url(); }
  void release() const { ASSERT_TRUE(write_all(release_.write.get(), "!")); }
  void wait_until_halfway() const { wait_readable({halfway_.read.get()}, "the download to be halfway"); }

  std::vector<HttpRequest> fetches() {
    const std::scoped_lock lock(mutex_);
    return fetches_;
  }

  // Replaces what is sent, but not its description.
  void send(std::string bytes) {
    const std::scoped_lock lock(mutex_);
    sent_ = std::move(bytes);
  }

  const std::string weights = made_up_weights();
  std::atomic<Halfway> once = Halfway::goes_on;
  std::atomic<bool> gives_hash = true, takes_ranges = true, loops = false;
  std::atomic<std::uint64_t> size = weights.size();
  std::atomic<int> lookups = 0;
  std::atomic<bool> saw_credentials = false;

 private:
  void describe(const HttpRequest& request, HttpConnection& connection) {
    ++lookups;
    saw_credentials = request.headers.contains("authorization");
    if (request.target == "/Qwen/Qwen3-4B-GGUF/resolve/main/Qwen3-4B-Q4_K_M.gguf" || loops) {
      return respond(connection, 307, {{"location", "/moved"}});
    }
    if (request.target != "/moved") return respond(connection, 404, {});
    Headers headers{{"location", store_.port().url() + "/blob?signed=a%2Fb"}, {"x-linked-size", std::to_string(size)}};
    if (gives_hash) headers["x-linked-etag"] = '"' + sha256(weights) + '"';
    respond(connection, 302, headers);
  }

  void serve(HttpRequest request, HttpConnection& connection) {
    std::unique_lock lock(mutex_);
    fetches_.push_back(request);
    std::string bytes = sent_;
    lock.unlock();
    const bool ranged = takes_ranges && request.headers.contains("range");
    const std::size_t first = ranged ? std::stoul(request.headers["range"].substr(6)) : 0;
    if (first >= bytes.size()) return respond(connection, 416, {});
    Headers headers{{"etag", '"' + std::string(64, 'e') + '"'}};
    if (ranged) headers["content-range"] = fmt::format("bytes {}-{}/{}", first, bytes.size() - 1, bytes.size());
    bytes.erase(0, first);
    connection.start_response(ranged ? 206 : 200, headers);
    connection.write_chunk(bytes.substr(0, bytes.size() / 2));
    const Halfway halfway = once.exchange(Halfway::goes_on);
    if (halfway == Halfway::drops) throw HttpConnection::Closed();
    if (halfway == Halfway::holds && write_all(halfway_.write.get(), "!")) connection.wait_for(release_.read.get());
    connection.write_chunk(bytes.substr(bytes.size() / 2));
    connection.end_response();
  }

  std::mutex mutex_;
  std::string sent_ = weights;
  std::vector<HttpRequest> fetches_;
  Pipe halfway_, release_;
  HttpServer store_{[this](HttpRequest request, HttpConnection& connection) { serve(std::move(request), connection); }};
  HttpServer front_{[this](const HttpRequest& request, HttpConnection& connection) { describe(request, connection); }};
};

// A script stands for llama-server's process, and `llama_` for its port.
class Local : public testing::Test {
 protected:
  Local() {
    box.shell.env["HF_ENDPOINT"] = hub.url() + "/";
    box.project.write("own.gguf", "GGUF");
    install(listens() + "; sleep 300");
    configure({});
  }

  std::string listens() const {
    return fmt::format("echo 'main: server is listening on {}' >&2; echo >&9", llama_.port().url());
  }

  void install(std::string_view script, const fs::path& where = "bin/llama-server") {
    const std::string record =
        fmt::format(R"(cd '{}'; echo "$*" >>starts; env >variables; echo $$ >pid; )", files.path().string());
    files.write(where, "#!/bin/sh\n" + witness.watch(record + std::string(script)));
    fs::permissions(files / where, fs::perms::owner_all);
  }

  void configure(json::object local) {
    local.emplace("program", (files / "bin/llama-server").string());
    box.configure({{"local", local}});
  }

  std::ptrdiff_t starts() const { return std::ranges::count(files.read("starts"), '\n'); }
  Outcome run(const std::string& model = "local/own.gguf") const { return box.tenon({"run", "--model", model, "Hi"}); }

  Client start_agreeing(int version = 2) const {
    Client client = box.connect(version);
    client.new_session({{"model", "local"}});
    client.start_turn("Hi");
    client.approve(client.wait_for_approval());
    return client;
  }

  // What a user at a terminal sees who gives this answer.
  Outcome answering(std::string_view answer, std::vector<std::string> command = {"tenon", "run", "--model", "local"}) {
    Shell terminal = box.shell;
    terminal.terminal = true;
    command.emplace_back("Hi");
    const auto process = box.start(std::move(command), &terminal);
    process->wait_for("[y/N]");
    process->type(std::string(answer) + '\n');
    return process->finish();
  }

  void expect_whole() const {
    EXPECT_TRUE(box.home.read(stored) == hub.weights);
    EXPECT_FALSE(fs::exists(box.home / stored_part));
  }

  void expect_refused(std::string_view why) {
    const Outcome outcome = answering("y");
    EXPECT_THAT(outcome, ExitsWith(1));
    EXPECT_THAT(outcome.out, HasSubstr(why));
    EXPECT_FALSE(fs::exists(box.home / stored));
  }

  Hub hub;
  Scratch files;
  Witness witness;
  std::atomic<bool> dies_when_asked = false;
  std::atomic<bool> takes_tools = true;
  std::atomic<bool> was_sent_tools = false;

 private:
  void answer(HttpRequest request, HttpConnection& connection) {
    if (request.target == "/health") return respond(connection, ++health_checks_ < 3 ? 503 : 200, {}, "{}");
    const std::string key = request.headers["authorization"].substr(std::string_view("Bearer ").size());
    EXPECT_THAT(key, SizeIs(32));
    EXPECT_THAT(files.read("variables"), HasSubstr("LLAMA_API_KEY=" + key));
    EXPECT_THAT(files.read("starts"), Not(HasSubstr(key)));
    EXPECT_GE(health_checks_, 3);
    if (request.target == "/props") {
      const json::value properties{{"default_generation_settings", {{"n_ctx", 16384}}},
                                   {"chat_template_caps", {{"supports_tools", takes_tools.load()}}}};
      return respond(connection, 200, {}, json::serialize(properties));
    }
    if (dies_when_asked) {
      ::kill(std::stoi(files.read("pid")), SIGTERM);
      throw HttpConnection::Closed();
    }
    was_sent_tools = parse_json(request.body).as_object().contains("tools");
    respond(connection, 200, {{"content-type", "text/event-stream"}},
            R"(data: {"choices": [{"index": 0, "delta": {"content": "Hello."}, "finish_reason": "stop"}]})"
            "\n\ndata: [DONE]\n\n");
  }

  std::atomic<int> health_checks_ = 0;
  HttpServer llama_{[this](HttpRequest request, HttpConnection& to) { answer(std::move(request), to); }};

 protected:
  Sandbox box;  // Last, so that the daemon stops first.
};

TEST_F(Local, AsksThenDownloadsAndAnswers) {
  const Outcome outcome = answering("y");
  EXPECT_THAT(outcome, ExitsWith(0));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("2.5 GB"), HasSubstr("Qwen/Qwen3-4B-GGUF"), HasSubstr("Apache-2.0"),
                                 HasSubstr("3 MB of 3 MB"), HasSubstr("Hello.")));
  expect_whole();
  EXPECT_EQ(run("local").out, "Hello.\n");
  EXPECT_THAT(hub.fetches(), SizeIs(1));
}

TEST_F(Local, MakesNoRequestWithoutConsent) {
  EXPECT_THAT(answering("n"), ExitsWith(1));
  const Outcome unattended = run("local");
  EXPECT_THAT(unattended, ExitsWith(1));
  EXPECT_THAT(unattended.err, HasSubstr("tenon models pull local"));
  EXPECT_EQ(hub.lookups, 0);
  EXPECT_FALSE(fs::exists(box.home / "models"));
}

TEST_F(Local, IsOfferedWhenNothingElseIsSetUp) {
  EXPECT_THAT(box.tenon({"run", "Hi"}), ExitsWith(1));
  EXPECT_EQ(hub.lookups, 0);
  EXPECT_THAT(answering("y", {"tenon", "run"}).out, HasSubstr("Hello."));
}

TEST_F(Local, IsPulledListedAndRemoved) {
  EXPECT_THAT(box.tenon({"models"}).out, Not(HasSubstr("local/qwen3")));
  EXPECT_THAT(box.tenon({"models", "local"}).out, HasSubstr("local/qwen3-8b"));
  EXPECT_THAT(box.tenon({"models", "pull", "local"}), ExitsWith(0));
  expect_whole();
  EXPECT_THAT(box.tenon({"models"}).out, AllOf(HasSubstr("local/qwen3-4b"), Not(HasSubstr("local/qwen3-8b"))));
  EXPECT_THAT(box.tenon({"doctor"}), ExitsWith(0));
  EXPECT_EQ(box.tenon({"run", "Hi"}).out, "Hello.\n");

  EXPECT_THAT(box.tenon({"models", "rm", "local/qwen3-4b"}), ExitsWith(0));
  EXPECT_FALSE(fs::exists(box.home / stored));
  witness.wait_until_gone();
  EXPECT_THAT(box.tenon({"models", "rm", "local"}), ExitsWith(1));
  EXPECT_THAT(box.tenon({"models", "rm", "local/own.gguf"}), ExitsWith(2));
  EXPECT_TRUE(fs::exists(box.project / "own.gguf"));
}

TEST_F(Local, IsRememberedWhileItsFileIsThere) {
  EXPECT_THAT(run("local/" + (box.project / "own.gguf").string()), ExitsWith(0));
  EXPECT_EQ(box.tenon({"run", "Hi"}).out, "Hello.\n");
  fs::remove(box.project / "own.gguf");
  EXPECT_THAT(box.tenon({"run", "Hi"}).err, HasSubstr("no model is set up"));
}

TEST_F(Local, KeepsCredentialsWithTheirHost) {
  box.shell.env["HF_ENDPOINT"] = hub.url().insert(std::string_view("http://").size(), "me:made-up@");
  EXPECT_THAT(answering("y").out, AllOf(HasSubstr("Hello."), Not(HasSubstr("made-up"))));
  EXPECT_TRUE(hub.saw_credentials);
  EXPECT_FALSE(hub.fetches().at(0).headers.contains("authorization"));
  EXPECT_EQ(hub.fetches().at(0).target, "/blob?signed=a%2Fb");
}

TEST_F(Local, GivesUpOnEndlessRedirects) {
  hub.loops = true;
  expect_refused("too many times");
}

TEST_F(Local, ResumesABrokenDownload) {
  hub.once = Hub::Halfway::drops;
  expect_refused("Try again to go on");
  EXPECT_THAT(answering("y"), ExitsWith(0));
  EXPECT_EQ(hub.fetches().at(1).headers.at("range"), fmt::format("bytes={}-", hub.weights.size() / 2));
  expect_whole();
}

TEST_F(Local, MakesAWholeFileOfWhateverWasLeft) {
  const auto goes_on_from = [&](const std::string& part) {
    fs::remove(box.home / stored);
    box.home.write(stored_part, part);
    EXPECT_THAT(answering("y"), ExitsWith(0));
    expect_whole();
  };
  goes_on_from(hub.weights);
  goes_on_from(hub.weights + "more");
  hub.gives_hash = false;
  goes_on_from("GGUF of another version");
  hub.gives_hash = true;
  hub.takes_ranges = false;
  goes_on_from(hub.weights.substr(0, 1000));
}

TEST_F(Local, DeletesACorruptDownload) {
  std::string flipped = hub.weights;
  flipped[1'000'000] = 'x';
  hub.send(flipped);
  expect_refused("SHA-256");
  hub.gives_hash = false;
  hub.send(hub.weights.substr(0, 1000));
  expect_refused("it has 1000 bytes");
  hub.send("<html>" + hub.weights.substr(6));
  expect_refused("no GGUF file");
  EXPECT_FALSE(fs::exists(box.home / stored_part));
}

TEST_F(Local, RefusesADownloadThatCannotFit) {
  hub.size = std::uint64_t{1} << 60;
  expect_refused("make room");
}

TEST_F(Local, CancelsADownload) {
  hub.once = Hub::Halfway::holds;
  Client client = start_agreeing(1);
  hub.wait_until_halfway();
  client.cancel();
  EXPECT_THAT(client.wait_for_turn_end(), Stops("cancelled"));
  EXPECT_FALSE(fs::exists(box.home / stored));
  EXPECT_THAT(answering("y"), ExitsWith(0));
  expect_whole();
}

TEST_F(Local, SessionsShareOneDownloadAndOneServer) {
  hub.once = Hub::Halfway::holds;
  Client first = start_agreeing();
  hub.wait_until_halfway();
  Client second = start_agreeing();
  EXPECT_THAT(second.wait_for_update("notice")["title"].text(), HasSubstr("Waiting"));
  hub.release();
  EXPECT_THAT(first.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(second.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(hub.fetches(), SizeIs(1));
  EXPECT_EQ(starts(), 1);
}

TEST_F(Local, RunsAFileByAnyKindOfPath) {
  box.shell.env["HOME"] = files.path();
  box.shell.env["OPENAI_API_KEY"] = made_up_key;
  files.write("my model.GGUF", "GGUF");
  EXPECT_EQ(run("local/~/my model.GGUF").out, "Hello.\n");
  EXPECT_EQ(run().out, "Hello.\n");
  EXPECT_EQ(run("local/" + (box.project / "own.gguf").string()).out, "Hello.\n");
  EXPECT_EQ(starts(), 2);
  EXPECT_THAT(files.read("starts"), AllOf(HasSubstr(files / "my model.GGUF"), HasSubstr("--host 127.0.0.1 --port 0")));
  EXPECT_THAT(files.read("variables"), Not(HasSubstr(made_up_key)));
}

TEST_F(Local, DescribesToolsInTextIfTheTemplateWouldDropThem) {
  EXPECT_THAT(run(), ExitsWith(0));
  EXPECT_TRUE(was_sent_tools);
  box.stop_daemon();
  takes_tools = false;
  EXPECT_THAT(run(), ExitsWith(0));
  EXPECT_FALSE(was_sent_tools);
}

TEST_F(Local, NamesWhatIsWrongOrMissing) {
  EXPECT_THAT(run("local/absent.gguf").err, HasSubstr("There is no file " + (box.project / "absent.gguf").string()));
  const Outcome unknown = run("local/unknown");
  EXPECT_THAT(unknown, ExitsWith(2));
  EXPECT_THAT(unknown.err, HasSubstr("local/qwen3-4b"));
  fs::remove(files / "bin/llama-server");
  EXPECT_THAT(run("local").err, HasSubstr("local.program"));
}

TEST_F(Local, LooksOnPathThenInItsOwnFolder) {
  box.configure({{"local", json::object{}}});
  box.shell.env["PATH"] = "/usr/bin:/bin";
  if (box.tenon({"doctor"}).out.find("no llama-server") == std::string::npos) GTEST_SKIP() << "The system has one.";
  EXPECT_THAT(run("local").err, HasSubstr("needs llama.cpp"));
  fs::create_directory_symlink(files.path(), box.home / "llama");
  EXPECT_EQ(run().out, "Hello.\n");
  install("echo from PATH; exit 1", "other/llama-server");
  box.shell.env["PATH"] = (files / "other").string() + ":/usr/bin:/bin";
  EXPECT_THAT(run().err, HasSubstr("from PATH"));
}

TEST_F(Local, ReportsAFailedStartAndTriesAgain) {
  install("seq 100000; echo 'invalid magic characters'; exit 1");
  const Outcome failed = run();
  EXPECT_THAT(failed, ExitsWith(1));
  EXPECT_THAT(failed.err, AllOf(HasSubstr("exited with status 1"), HasSubstr("100000\ninvalid magic characters")));
  EXPECT_LT(failed.err.size(), 2000U);
  install(listens() + "; sleep 300");
  EXPECT_EQ(run().out, "Hello.\n");
}

TEST_F(Local, ReportsACrashInMidTurnAndStartsAgain) {
  install("echo 'out of memory'; " + listens() + "; exec sleep 300");
  dies_when_asked = true;
  EXPECT_THAT(run().err, AllOf(HasSubstr("llama-server crashed"), HasSubstr("out of memory")));
  dies_when_asked = false;
  EXPECT_EQ(run().out, "Hello.\n");
}

TEST_F(Local, CancelsWhileTheModelLoads) {
  install("echo >&9; sleep 300");
  Client client = box.connect(1);
  client.new_session({{"model", "local/own.gguf"}});
  client.start_turn("Hi");
  witness.wait_until_ready();
  client.cancel();
  EXPECT_THAT(client.wait_for_turn_end(), Stops("cancelled"));
}

TEST_F(Local, KeepsReadingTheServersOutput) {
  install(listens() + "; seq 1000000; echo >&9; sleep 300");
  EXPECT_EQ(run().out, "Hello.\n");
  witness.wait_until_ready();
  witness.wait_until_ready();
  EXPECT_TRUE(witness.sees_any());
}

TEST_F(Local, StopsWhenIdleAndStartsAgain) {
  configure({{"idle_seconds", 0}});
  EXPECT_EQ(run().out, "Hello.\n");
  witness.wait_until_gone();
  EXPECT_EQ(run().out, "Hello.\n");
  EXPECT_EQ(starts(), 2);
}

TEST_F(Local, NeverOutlivesTheDaemon) {
  for (const auto end : {&Sandbox::stop_daemon, &Sandbox::kill_daemon}) {
    EXPECT_EQ(run().out, "Hello.\n");
    EXPECT_TRUE(witness.sees_any());
    (box.*end)();
    witness.wait_until_gone();
  }
}

TEST_F(Local, ScriptsRunOffersLlamaOnceAndOnlyAtATerminal) {
  box.configure({{"local", json::object{}}});
  install("", "conda/micromamba");
  box.shell.env["PATH"] = (files / "conda").string() + ":/usr/bin:/bin";
  if (box.tenon({"doctor"}).out.find("no llama-server") == std::string::npos) GTEST_SKIP() << "The system has one.";
  fs::create_symlink(fs::path(TENON_BIN_DIR) / "tenon", files / "tenon");
  const std::vector<std::string> offer{"/bin/bash", "-c", R"(. "$0/setup.sh"; . "$0/local.sh"; offer_llama "$1")",
                                       fs::path(TENON_SOURCE_DIR) / "scripts", files / "tenon"};
  EXPECT_EQ(Process(offer, box.shell).finish().err, "");

  box.shell.terminal = true;
  Process asking(offer, box.shell);
  asking.wait_for("[y/N]");
  asking.type("y\n");
  EXPECT_THAT(asking.finish(), ExitsWith(0));
  EXPECT_THAT(files.read("starts"), AllOf(HasSubstr(box.home / "llama"), HasSubstr("llama.cpp")));
  EXPECT_EQ(Process(offer, box.shell).finish().out, "");
  box.shell.terminal = false;
}

}  // namespace
}  // namespace tenon::test
