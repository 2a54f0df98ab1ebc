// Whatever a history holds, any model can take it up. The scripted model fails a test by rejecting a request.
#include <deque>
#include <mutex>
#include <random>

#include <stb/stb_image_write.h>

#include "e2e.hpp"
#include "protocol/types/error.hpp"

namespace tenon::test {
namespace {

// A grey PNG. Its size on disk is `padding` more than it needs to be.
std::string png(std::uint16_t width = 1, std::uint16_t height = 1, std::size_t padding = 0) {
  std::string bytes;
  const std::vector<unsigned char> pixels(std::size_t{width} * height, 128);
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<char*>(data), size);
  };
  stbi_write_png_to_func(append, &bytes, width, height, 1, pixels.data(), 0);
  return bytes.append(padding, '\0');
}

const std::string pdf = "%PDF-1.7\n%%EOF\n";

json::object prompt_with(std::string_view text, std::string_view bytes) {
  json::object file{{"type", "image"}, {"mimeType", "image/png"}, {"data", to_base64(bytes)}};
  if (bytes == pdf) {
    file = {{"type", "resource"},
            {"resource", {{"uri", "file:///a.pdf"}, {"mimeType", "application/pdf"}, {"blob", to_base64(bytes)}}}};
  }
  return {{"prompt", json::array{json::object{{"type", "text"}, {"text", text}}, file}}};
}

// A session that can reach every format, with replies that the test queues up turn by turn.
class Switching : public testing::TestWithParam<int> {
 protected:
  Switching() {
    for (const Format format : {Format::chat, Format::responses, Format::gemini}) point_at(box.shell, model, format);
    box.shell.env["MISTRAL_BASE_URL"] = model.url();
    box.configure({{"retries", 1}});
    box.project.write("dot.png", png());
    box.project.write("a.pdf", pdf);
    client.emplace(box.connect());
    client->new_session();
    for (const std::string& name : names) switch_to(name);
    switch_to(names[0]);
  }

  void queue(Reply reply) {
    const std::lock_guard lock(mutex_);
    replies_.push_back(std::move(reply));
  }

  void switch_to(const std::string& name, std::string_view mode = "native") {
    providers_[name.substr(0, name.find('/'))] = json::object{{"tools", mode}, {"recover_calls", true}};
    box.configure({{"providers", providers_}});
    client->set("model", name);
  }

  void interrupt_at_hold() {
    model.wait_for_holds(1);
    client->cancel();
    EXPECT_THAT(client->wait_for_turn_end(), Stops("cancelled"));
    model.wait_for_holds(0);
  }

  const std::vector<std::string> names{vendor_of(Format::anthropic).model, vendor_of(Format::chat).model,
                                       vendor_of(Format::responses).model, vendor_of(Format::gemini).model,
                                       "mistral/mistral-large-4"};

 private:
  json::object providers_;
  std::mutex mutex_;
  std::deque<Reply> replies_;

 protected:
  ScriptedModel model{[this](const Request&) {
    const std::lock_guard lock(mutex_);
    if (replies_.empty()) throw BadInput("no reply is queued");
    Reply reply = std::move(replies_.front());
    replies_.pop_front();
    return reply;
  }};
  Sandbox box{model, "bypass"};
  std::optional<Client> client;
};

class RandomHistories : public Switching {
 protected:
  std::size_t below(std::size_t count) { return random_() % count; }

  void switch_at_random() {
    constexpr std::array modes{"native", "native", "xml", "json"};
    const std::string& name = names[below(names.size())];
    switch_to(name, modes[below(modes.size())]);
  }

  Reply opening() {
    Reply reply = below(2) == 0 ? thinks("Thought " + std::to_string(below(1000))) : Reply{};
    return below(2) == 0 ? reply + says("Let me look.\n") : reply;
  }

  Reply some_calls() {
    const std::array<std::optional<std::string>, 5> ids{std::nullopt, "", "twin", "functions.read:0|é",
                                                        std::string(90, 'x')};
    constexpr std::array paths{".", "dot.png", "a.pdf", "absent"};
    const bool as_text = below(3) == 0;
    Reply reply = opening();
    for (std::size_t n = below(3) + 1; n > 0; --n) {
      const std::string arguments = fmt::format(R"({{"path": "{}"}})", paths[below(paths.size())]);
      if (as_text) {
        reply =
            reply + says(fmt::format("<tool_call>{{\"name\": \"read\", \"arguments\": {}}}</tool_call>\n", arguments));
      } else {
        const std::string name = below(6) == 0 ? "no such.tool" : "read";
        reply = reply + calls({name, arguments, ids[below(ids.size())]});
      }
    }
    return reply;
  }

  void take_turn(const std::string& text) {
    for (std::size_t steps = below(3); steps > 0; --steps) {
      if (below(6) == 0) queue(fails(503, "Busy", {{"retry-after-ms", "1"}}));
      queue(some_calls());
    }
    const auto start = [&] {
      const std::size_t kind = below(5);
      client->start_turn(text, kind > 1 ? json::object() : prompt_with(text, kind == 0 ? png() : pdf));
    };
    const auto expect_end = [&](const Reply& last, const char* stop) {
      queue(last);
      start();
      EXPECT_THAT(client->wait_for_turn_end(), Stops(stop));
    };
    switch (below(8)) {
      case 0: return expect_end(fails(400, "No"), "error");
      case 1: return expect_end(thinks("Too long") + finishes(Finish::length), "max_tokens");
      case 2: return expect_end(opening() + says("No.") + finishes(Finish::refusal), "refusal");
      case 3:
        queue((below(2) == 0 ? opening() : some_calls()) + holds());
        start();
        return interrupt_at_hold();
      case 4:  // In the middle of a turn.
        queue(some_calls() + holds());
        queue(opening() + says("Done."));
        start();
        model.wait_for_holds(1);
        client->set("model", names[below(names.size())]);
        model.release();
        EXPECT_THAT(client->wait_for_turn_end(), EndsWell());
        return;
      default: return expect_end(opening() + says("Done."), "end_turn");
    }
  }

 private:
  std::mt19937 random_{static_cast<unsigned>(GetParam())};
};
INSTANTIATE_TEST_SUITE_P(Seeds, RandomHistories, testing::Range(0, 12));

TEST_P(RandomHistories, AreAcceptedInEveryFormatAndToolMode) {
  constexpr int turns = 14;
  for (int turn = 0; turn < turns && !HasFailure(); ++turn) {
    if (below(2) == 0) switch_at_random();
    take_turn(fmt::format("Prompt {}.", turn));
  }
  for (int turn = 0; turn < turns && !HasFailure(); ++turn) {
    EXPECT_THAT(model.last_request().user_text(), HasSubstr(fmt::format("Prompt {}.", turn)));
  }
}

using P26_SwitchingModels = Switching;

TEST_F(P26_SwitchingModels, ThereAndBackLosesNoCallAndLeaksNoReasoning) {
  queue(thinks("Signed thought") + calls({"read", R"({"path": "."})", "functions.read:0"}) +
        calls({"read", R"({"path": "dot.png"})", std::string(64, 'x')}));
  queue(thinks("Unsigned thought") + holds());
  client->start_turn("Look");
  interrupt_at_hold();
  for (std::size_t n = 1; n <= names.size(); ++n) {
    const std::string& name = names[n % names.size()];
    switch_to(name);
    queue(thinks("Another thought") + says("Yes."));
    EXPECT_THAT(client->turn("Go on"), EndsWell());
    const Request request = model.last_request();
    EXPECT_THAT(request.results, SizeIs(2)) << name;
    EXPECT_THAT(request.http.body, Not(HasSubstr(" thought"))) << name;
    EXPECT_EQ(std::ranges::count(request.tools, "apply_patch"), name.starts_with("openai/") ? 1 : 0);
    EXPECT_EQ(std::ranges::count(request.tools, "edit"), name.starts_with("openai/") ? 0 : 1);
  }
}

using P24_BadImages = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, P24_BadImages, testing::Values(Format::anthropic, Format::responses, Format::gemini));

TEST(P24_BadImagesOnEntry, AreShrunkOrTurnedAway) {
  const ScriptedModel model(always(says("Seen.")));
  const Sandbox box(model);
  Client client = box.connect();
  const auto send = [&](const std::string& bytes) {
    client.start_turn("", prompt_with("Look", bytes));
    return client.wait_for_turn_end();
  };
  EXPECT_THAT(send("plain text").error, HasSubstr("not a PNG"));
  EXPECT_THAT(send(png(9000, 200)), EndsWell());
  EXPECT_THAT(model.last_request().http.body, HasSubstr(to_base64(png(2000, 44).substr(0, 24))));  // It has the size.
  EXPECT_THAT(send(png(8, 8, 20'000'000)), EndsWell());
  EXPECT_EQ(model.last_request().images, 2);
  EXPECT_LT(model.last_request().http.body.size(), 100'000U);
}

TEST_P(P24_BadImages, ThatAProviderRejectsBecomeNotes) {
  const ScriptedModel model{thinks("Look.") + reads("dot.png"), says("Dots."), fails(400, "Could not process image"),
                            says("Going on."), says("Another dot.")};
  const Sandbox box(model, "ask", GetParam());
  box.project.write("dot.png", png());
  Client client = box.connect();
  client.start_turn("", prompt_with("Look", png()));
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(client.turn("Go on"), EndsWell());
  EXPECT_EQ(model.request(2).images, 2);
  EXPECT_EQ(model.request(3).images, 0);
  EXPECT_THAT(model.request(3).user_text(), HasSubstr("left out"));
  client.start_turn("", prompt_with("And this?", png()));
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_EQ(model.request(4).images, 1);
}

}  // namespace
}  // namespace tenon::test
