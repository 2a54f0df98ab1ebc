// Finding, listing, checking and downloading models.
#include <csignal>
#include <span>

#include "e2e.hpp"

namespace tenon::test {
namespace {

// Serves fixed pages. Like Ollama, it lists the page "loaded" as running once it is told to load a model.
class Site {
 public:
  // A key is a target, with a space and the model's name if the body has one.
  explicit Site(std::map<std::string, std::string> pages = {}) : pages_(std::move(pages)) {}

  void set(const std::string& key, std::string body) {
    const std::lock_guard lock(mutex_);
    pages_[key] = std::move(body);
  }

  std::vector<HttpRequest> requests(std::string_view start = "") const {
    const std::lock_guard lock(mutex_);
    std::vector<HttpRequest> found;
    for (const HttpRequest& each : requests_) {
      if (each.target.starts_with(start)) found.push_back(each);
    }
    return found;
  }

  json::value last_chat() const { return json::parse(requests("/v1/chat").back().body); }
  std::string url() const { return server_.port().url(); }
  int port() const { return server_.port().number; }

 private:
  void answer(const HttpRequest& request, HttpConnection& connection) {
    const std::lock_guard lock(mutex_);
    requests_.push_back(request);
    const json::value body = request.body.empty() ? json::value() : json::parse(request.body);
    auto page = pages_.find(fmt::format("{} {}", request.target, Peek(body)["model"].text()));
    if (page == pages_.end()) page = pages_.find(request.target);
    if (request.target == "/api/generate" && pages_.contains("loaded")) pages_["/api/ps"] = pages_["loaded"];
    connection.start_response(page == pages_.end() ? 404 : 200, {});
    connection.write_chunk(page == pages_.end() ? R"({"error":"model not found"})" : page->second);
    connection.end_response();
  }

  mutable std::mutex mutex_;
  std::map<std::string, std::string> pages_;
  std::vector<HttpRequest> requests_;
  HttpServer server_{[this](const HttpRequest& request, HttpConnection& connection) { answer(request, connection); }};
};

const std::pair<std::string, std::string> chat{
    "/v1/chat/completions",
    "data: {\"choices\":[{\"delta\":{\"content\":\"Hi.\"},\"finish_reason\":\"stop\"}]}\n\n"
    "data: [DONE]\n\n"};

Site ollama() {
  return Site({chat,
               {"/api/tags", R"({"models":[{"name":"vectors:latest"},{"name":"tiny:1b"},{"name":"qwen3:latest"}]})"},
               {"/api/show vectors:latest", R"({"capabilities":["embedding"]})"},
               {"/api/show tiny:1b", R"({"capabilities":["completion"],"parameters":"top_k 4\nnum_ctx    2048"})"},
               {"/api/show qwen3:latest", R"({"capabilities":["completion","tools"],
                  "model_info":{"general.architecture":"qwen3","qwen3.context_length":131072}})"},
               {"/api/ps", R"({"models":[]})"},
               {"/api/generate", "{}"},
               {"loaded", R"({"models":[{"name":"qwen3:latest","context_length":12288}]})"}});
}

Site llama_cpp() {
  return Site({chat,
               {"/v1/models", R"({"data":[{"id":"m.gguf","owned_by":"llamacpp","meta":{"n_ctx_train":131072}}]})"},
               {"/props", R"({"default_generation_settings":{"n_ctx":8192}})"}});
}

void put_at_usual_port(Sandbox& box, std::string_view provider, const Site& site) {
  box.shell.env["TENON_LOCAL_PORTS"] += fmt::format(",{}={}", provider, site.port());
}

json::object listed(const Sandbox& box, std::string_view name) {
  const json::value models = box.tenon_json({"models", "--all", "--json"});
  for (const json::value& model : models.as_array()) {
    if (Peek(model)["name"].text() == name) return model.as_object();
  }
  return {};
}

TEST(P47_SmallWindows, ALocalServerIsFoundUnaidedAndRepliesFitItsWindow) {
  const Site server = llama_cpp();
  Sandbox box;
  put_at_usual_port(box, "llama.cpp", server);
  EXPECT_THAT(box.tenon({"doctor"}).out, HasSubstr("llama.cpp/m.gguf"));
  const Outcome outcome = box.tenon({"run", "Hello"});
  ASSERT_THAT(outcome, ExitsWith(0));
  EXPECT_THAT(outcome.err, HasSubstr("Using llama.cpp/m.gguf"));
  EXPECT_EQ(server.last_chat().at("max_tokens"), 2048);
}

TEST(P47_SmallWindows, OllamaGivesAModelWithToolsAndTheWindowThatItLoads) {
  const Site server = ollama();
  Sandbox box;
  put_at_usual_port(box, "ollama", server);
  const Outcome list = box.tenon({"models"});
  EXPECT_THAT(list.out, AllOf(ContainsRegex("\\* ollama/qwen3:latest +max 128k +free +tools"),
                              ContainsRegex("ollama/tiny:1b +2k"), Not(HasSubstr("vectors"))));
  EXPECT_THAT(server.requests("/api/generate"), IsEmpty());

  ASSERT_THAT(box.tenon({"run", "Hello"}), ExitsWith(0));
  EXPECT_EQ(server.last_chat().at("model"), "qwen3:latest");
  EXPECT_EQ(server.last_chat().at("max_tokens"), 3072);
  EXPECT_EQ(listed(box, "ollama/qwen3:latest")["context"], 12288);
}

TEST(Discovery, TakesLmStudiosLoadedModel) {
  const Site server({chat, {"/api/v0/models", R"({"data":[
      {"id":"vectors","type":"embeddings","state":"loaded"},
      {"id":"cold","type":"llm","state":"not-loaded","max_context_length":131072},
      {"id":"warm","type":"vlm","state":"loaded","max_context_length":131072,"loaded_context_length":4096}]})"}});
  Sandbox box;
  put_at_usual_port(box, "lmstudio", server);
  ASSERT_THAT(box.tenon({"run", "Hello"}), ExitsWith(0));
  EXPECT_EQ(server.last_chat().at("model"), "warm");
  EXPECT_EQ(server.last_chat().at("max_tokens"), 1024);
}

TEST(Discovery, TakesOmniRoutesOwnChoice) {
  const Site server({chat, {"/v1/models", R"({"object":"list","data":[{"id":"a/b","owned_by":"a"}]})"}});
  Sandbox box;
  put_at_usual_port(box, "omniroute", server);
  ASSERT_THAT(box.tenon({"run", "Hello"}), ExitsWith(0));
  EXPECT_EQ(server.last_chat().at("model"), "auto");
}

TEST(Discovery, GivesAnotherProgramNoKeyAndNoPrompt) {
  Site server = llama_cpp();
  Sandbox box;
  put_at_usual_port(box, "llama.cpp", server);
  ASSERT_THAT(box.tenon({"run", "Hello"}), ExitsWith(0));  // So that it is the last one used, too.
  const std::size_t before = server.requests().size();
  box.shell.env["LLAMA_API_KEY"] = made_up_key;
  for (const char* page : {"<html>Shop</html>", R"({"object":"list","data":[{"id":"sofa"}]})"}) {
    server.set("/v1/models", page);
    EXPECT_THAT(box.tenon({"run", "Hello"}), ExitsWith(1));
    EXPECT_THAT(box.tenon({"models"}), ExitsWith(1));
  }
  const auto requests = server.requests();
  for (const HttpRequest& request : std::span(requests).subspan(before)) {
    EXPECT_EQ(request.method, "GET");
    EXPECT_FALSE(request.headers.contains("authorization"));
  }
}

TEST(Discovery, ObeysOllamaHost) {
  const Site server = ollama();
  for (const char* host : {"127.0.0.1", "0.0.0.0", "", "http://localhost"}) {
    Sandbox box;
    box.shell.env["OLLAMA_HOST"] = fmt::format("{}:{}", host, server.port());
    EXPECT_THAT(box.tenon({"models"}).out, HasSubstr("ollama/qwen3")) << host;
  }
}

TEST(LastModel, IsTheDefaultWhereItCanBeUsed) {
  const ScriptedModel model(always(says("Hi.")));
  Sandbox box;
  point_at(box.shell, model);
  const Shell anthropic_only = box.shell;
  point_at(box.shell, model, Format::chat);
  ASSERT_THAT(box.tenon({"run", "--model", "deepseek/deepseek-flash", "Hello"}), ExitsWith(0));
  box.stop_daemon();
  box.tenon({"run", "Hello"});
  EXPECT_EQ(model.request(1).model, "deepseek-flash");
  box.tenon({"run", "Hello"}, &anthropic_only);
  EXPECT_EQ(model.request(2).model, "claude-sonnet-5-6");
  box.configure({{"model", "deepseek/deepseek-v4-pro"}});
  box.tenon({"run", "Hello"});
  EXPECT_EQ(model.request(3).model, "deepseek-v4-pro");
}

TEST(LastModel, OnALocalServerComesBeforeAKeyWhileItIsServed) {
  const ScriptedModel hosted{says("Hi.")};
  Site server = ollama();
  Sandbox box;
  point_at(box.shell, hosted);
  put_at_usual_port(box, "ollama", server);
  box.tenon({"run", "--model", "ollama/qwen3", "Hello"});
  box.tenon({"run", "Hello"});
  EXPECT_THAT(server.requests("/v1/chat"), SizeIs(2));
  server.set("/api/tags", R"({"models":[]})");
  EXPECT_THAT(box.tenon({"run", "Hello"}).err, HasSubstr("ollama/qwen3 is not being served"));
  EXPECT_THAT(hosted.requests(), SizeIs(1));
}

TEST(Catalogue, YieldsToTheProvidersListAndThatToTheConfigAndOutlivesBadDownloads) {
  Site site({chat,
             {"/v1/models", R"({"data":[{"id":"a"},{"id":"b","context_length":16000},{"id":"c","context_length":1}]})"},
             {"/api.json", R"({"togetherai":{"models":{
               "a":{"tool_call":true,"limit":{"context":8000,"output":8000},"cost":{"input":1,"output":2.5}},
               "b":{"limit":{"context":8000},"cost":{"input":3,"output":4}}}}})"}});
  Sandbox box;
  box.shell.env["TENON_CATALOGUE_URL"] = site.url() + "/api.json";
  box.configure(
      json::parse(fmt::format(R"({{"providers":{{"together":{{"url":"{}","models":{{"c":{{"context":32000}}}}}}}}}})",
                              site.url()))
          .as_object());
  ASSERT_THAT(box.tenon({"models", "refresh"}), ExitsWith(0));
  for (const char* bad : {"<html>", R"({"togetherai":{"mod)", "{}", "[]"}) {
    site.set("/api.json", bad);
    const Outcome outcome = box.tenon({"models", "refresh"});
    EXPECT_THAT(outcome, ExitsWith(1));
    EXPECT_THAT(outcome.err, HasSubstr("the old one stays"));
  }
  box.stop_daemon();

  const std::size_t before = site.requests().size();
  for (const auto& [id, max_output] : {std::pair{"a", 2000}, {"b", 4000}, {"c", 8000}}) {
    ASSERT_THAT(box.tenon({"run", "--model", fmt::format("together/{}", id), "Hello"}), ExitsWith(0));
    EXPECT_EQ(site.last_chat().at("max_tokens"), max_output);
  }
  EXPECT_THAT(site.requests(), SizeIs(before + 3));
  EXPECT_EQ(listed(box, "together/a")["output_price"], 2.5);
  EXPECT_EQ(listed(box, "together/b")["context"], 16000);
  EXPECT_EQ(listed(box, "together/b")["input_price"], 3.0);
  EXPECT_EQ(listed(box, "together/c")["context"], 32000);
}

TEST(ModelsCommand, ReadsEveryPageOfEachKindOfListAndReportsFailures) {
  const Site anthropic({{"/v1/models", R"({"data":[{"id":"one"}],"has_more":true,"last_id":"one"})"},
                        {"/v1/models?after_id=one", R"({"data":[{"id":"two","max_input_tokens":5000}]})"}});
  const Site others(
      {{"/v1beta/models",
        R"({"models":[{"name":"models/v","supportedGenerationMethods":["x"]}],"nextPageToken":"a+"})"},
       {"/v1beta/models?pageToken=a%2B", R"({"models":[{"name":"models/g","inputTokenLimit":6000}]})"},
       {"/v1/models",
        R"({"data":[{"id":"a/r","context_length":7000,"pricing":{"prompt":"0.000002","completion":"0.00001"}},
          {"id":"bad\u001b[2J"}]})"}});
  const LoopbackPort closed;
  Sandbox box;
  box.shell.env.insert({{"ANTHROPIC_BASE_URL", anthropic.url()},
                        {"ANTHROPIC_API_KEY", std::string(made_up_key)},
                        {"GEMINI_BASE_URL", others.url()},
                        {"OPENROUTER_BASE_URL", others.url()},
                        {"GROQ_BASE_URL", closed.url()}});
  const Outcome outcome = box.tenon({"models"});
  EXPECT_THAT(outcome, ExitsWith(0));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("anthropic/one"), ContainsRegex("anthropic/two +5k"),
                                 ContainsRegex("google/g +6k"), ContainsRegex("openrouter/a/r +7k +2 / 10"),
                                 Not(HasSubstr("google/v")), Not(HasSubstr("bad")), Not(HasSubstr("groq"))));
  EXPECT_THAT(outcome.err, HasSubstr("Cannot reach groq"));
  EXPECT_EQ(anthropic.requests().at(0).headers.at("x-api-key"), made_up_key);
  EXPECT_THAT(box.tenon({"models", "google"}).out, Not(HasSubstr("anthropic")));
}

TEST(ModelsCommand, SaysHowToGetOne) {
  const Sandbox box;
  const Outcome outcome = box.tenon({"models"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("_API_KEY"), HasSubstr("Ollama")));
  EXPECT_THAT(box.tenon({"models", "groq"}).err, HasSubstr("GROQ_API_KEY"));
  EXPECT_THAT(box.tenon({"models", "nonesuch"}), ExitsWith(2));
}

using ModelsCheck = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, ModelsCheck, all_formats);

TEST_P(ModelsCheck, SendsOneRequestAndTellsThreeOutcomesApart) {
  const ScriptedModel model{calls("ping", {{"word", "hello"}}), says("No."), fails(401, "Bad key")};
  const Sandbox box(model, "ask", GetParam());
  const std::string name = vendor_of(GetParam()).model;
  const Outcome good = box.tenon({"models", "check"});
  EXPECT_THAT(good, ExitsWith(0));
  EXPECT_THAT(good.out, HasSubstr(name + ": answers and calls tools"));
  EXPECT_THAT(box.tenon({"models", "check", name}).out, HasSubstr("did not call"));
  const Outcome bad = box.tenon({"models", "check", name});
  EXPECT_THAT(bad, ExitsWith(1));
  EXPECT_THAT(bad.out, HasSubstr("refused the key"));
}

TEST(ModelsPull, ShowsProgressAndTellsFailureFromSuccess) {
  const std::string half = R"({"status":"pulling manifest"})"
                           "\n"
                           R"({"status":"pulling 1a","total":2000000000,"completed":1000000000})"
                           "\n";
  const Site server({{"/api/pull good", half + R"({"status":"success"})"},
                     {"/api/pull cut", half},
                     {"/api/pull typo", R"({"error":"file does not exist"})"},
                     {"/api/delete good", " "}});
  Sandbox box;
  put_at_usual_port(box, "ollama", server);
  const Outcome good = box.tenon({"models", "pull", "ollama/good"});
  EXPECT_THAT(good, ExitsWith(0));
  EXPECT_EQ(good.err, "pulling manifest\npulling 1a  50% of 2.0 GB\n");
  EXPECT_THAT(box.tenon({"models", "pull", "ollama/cut"}), ExitsWith(1));
  EXPECT_THAT(box.tenon({"models", "pull", "ollama/typo"}).err, HasSubstr("file does not exist"));
  EXPECT_THAT(box.tenon({"models", "pull", "openai/gpt"}), ExitsWith(2));
  EXPECT_THAT(box.tenon({"models", "rm", "ollama/good"}), ExitsWith(0));
  EXPECT_EQ(server.requests("/api/delete").at(0).method, "DELETE");
  EXPECT_THAT(box.tenon({"models", "rm", "ollama/typo"}), ExitsWith(1));
}

TEST(ModelsPull, DrawsABarAndStopsAtCtrlC) {
  Pipe never;
  Pipe hung_up;
  const HttpServer server([&](const HttpRequest&, HttpConnection& connection) {
    connection.start_response(200, {});
    connection.write_chunk(R"({"status":"pulling 1a","total":4000,"completed":1000})"
                           "\n");
    try {
      connection.wait_for(never.read.get());
    } catch (const HttpConnection::Closed&) {
      hung_up.write.close();
    }
  });
  Sandbox box;
  box.shell.env["OLLAMA_HOST"] = server.port().url();
  Shell terminal = box.shell;
  terminal.terminal = true;
  const auto pull = box.start({"tenon", "models", "pull", "ollama/big"}, &terminal);
  pull->wait_for("[#####               ]  25%");
  ::kill(pull->pid(), SIGINT);
  EXPECT_THAT(pull->finish(), ExitsWith(130));
  wait_readable({hung_up.read.get()}, "the daemon to give up the download");
}

TEST(CustomProvider, WorksWithoutARestart) {
  const ScriptedModel model{says("Hi."), holds()};
  Sandbox box;
  EXPECT_THAT(box.tenon({"run", "--model", "corp/coder", "Hello"}), ExitsWith(2));
  const pid_t daemon = box.daemon_pid();
  json::value corp = json::parse(R"({"format":"anthropic","key":"corp-key-123","headers":{"X-Team":"a"},
      "body":{"metadata":{"user_id":"u"}},"idle_timeout":30,"models":{"coder":{"max_output":777}}})");
  corp.as_object()["url"] = model.url();
  box.configure({{"retries", 0}, {"providers", {{"corp", corp}}}});
  ASSERT_THAT(box.tenon({"run", "Hello"}), ExitsWith(0));
  const Request request = model.request(0);
  EXPECT_EQ(request.format, Format::anthropic);
  EXPECT_EQ(request.model, "coder");
  EXPECT_EQ(request.key, "corp-key-123");
  EXPECT_EQ(request.http.headers.at("x-team"), "a");
  EXPECT_EQ(request.body.at("metadata").at("user_id"), "u");
  EXPECT_EQ(request.body.at("max_tokens"), 777);

  corp.as_object()["idle_timeout"] = 1;
  box.configure({{"providers", {{"corp", corp}}}});
  EXPECT_THAT(box.tenon({"run", "Hello"}), ExitsWith(1));
  EXPECT_EQ(box.daemon_pid(), daemon);
}

}  // namespace
}  // namespace tenon::test
