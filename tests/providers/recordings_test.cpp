// Responses recorded from real providers. They are not part of the repository, so these tests skip without them.
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include <gmock/gmock.h>

#include "codec_support.hpp"

namespace tenon::providers::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

std::string content_of(const fs::path& path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }

struct Recording {
  std::string name;
  std::string body;
  json::value expected;
};

// The parameter is a model that speaks the format, and each format's folder has its name.
class Recordings : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const fs::path folder = fs::path(TENON_SOURCE_DIR) / "../shared/streams" / format_.name;
    if (!fs::exists(folder)) GTEST_SKIP() << "no recordings in " << folder;
    for (fs::path path : fs::directory_iterator(folder)) {
      if (path.extension() != ".sse") continue;
      Recording recording{path.stem(), content_of(path)};
      recording.expected = parse_json(content_of(path.replace_extension(".expected.json")));
      (recording.name.starts_with("http") ? refusals_ : streams_).push_back(std::move(recording));
    }
    ASSERT_GE(streams_.size() + refusals_.size(), 5U);
  }

  // Everything that came of a stream, as text that can be compared.
  std::string outcome(const std::vector<std::string_view>& pieces) const {
    std::string reply;
    const auto error = error_of([&] { reply = serialize(to_json(decode_pieces(format_, pieces))); });
    return error ? error->what() : reply;
  }

  Model model_ = model_named(GetParam());
  const Format& format_ = *model_.format;
  std::vector<Recording> streams_;
  std::vector<Recording> refusals_;
};

TEST_P(Recordings, DecodeAsExpected) {
  for (const Recording& recording : refusals_) {
    const Peek error = Peek(recording.expected)["error"];
    EXPECT_EQ(classify(static_cast<int>(error["http_status"].integer()), {}, recording.body).what(),
              error["message"].text());
  }
  for (const Recording& recording : streams_) {
    SCOPED_TRACE(recording.name);
    const Peek expected(recording.expected);
    if (expected["error"]) {
      EXPECT_EQ(outcome({recording.body}), expected["error"]["message"].text());
      continue;
    }
    const AssistantMessage reply = decode_pieces(format_, {recording.body});
    EXPECT_EQ(reply.text, expected["text"].text());
    EXPECT_EQ(reply.reasoning, expected["reasoning"].text());
    EXPECT_EQ(name_of(reply.stop), expected["stop"].text());
    EXPECT_EQ(reply.usage.input, expected["usage"]["input"].integer());
    EXPECT_EQ(reply.usage.cached, expected["usage"]["cached"].integer());
    EXPECT_EQ(reply.usage.output, expected["usage"]["output"].integer());
    EXPECT_NE(reply.model, "");
    json::array calls;
    for (const ToolCall& call : reply.calls) {
      calls.push_back({{"name", call.name}, {"arguments", call.problem ? json::value() : parse_json(call.arguments)}});
    }
    EXPECT_EQ(calls, expected["tool_calls"].items());
  }
}

TEST_P(Recordings, DecodeAlikeWhereverTheyAreCut) {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  for (const Recording& recording : streams_) {
    SCOPED_TRACE(recording.name);
    const std::string_view body = recording.body;
    const std::string whole = outcome({body});
    for (const std::size_t longest : {1, 3, 17, 100, 1000, 5000}) {
      std::vector<std::string_view> pieces;
      for (std::size_t at = 0; at < body.size(); at += pieces.back().size()) {
        pieces.push_back(body.substr(at, 1 + random() % longest));
      }
      ASSERT_EQ(outcome(pieces), whole) << "in pieces of up to " << longest;
    }
    const std::size_t step = body.size() < 3000 ? 1 : body.size() / 50;
    for (std::size_t at = 0; at < body.size(); at += step) {
      ASSERT_EQ(outcome({body.substr(0, at), body.substr(at)}), whole) << "cut at " << at;
    }
  }
}

TEST_P(Recordings, EndingEarlyIsRetryable) {
  const std::map<std::string_view, std::vector<std::string_view>> last_events{
      {"anthropic", {"message_stop"}},
      {"openai-chat", {R"("finish_reason":")", "event: error"}},
      {"openai-responses", {"response.completed", "response.incomplete", "event: error"}},
      {"gemini", {"finishReason"}}};
  for (const Recording& recording : streams_) {
    const std::string_view body = recording.body;
    std::size_t end = body.size();
    for (const std::string_view marker : last_events.at(format_.name)) end = std::min(end, body.find(marker));
    std::vector<std::size_t> cuts{0, end};
    for (std::size_t at = 0; (at = body.find("\ndata:", at + 1)) < end;) cuts.push_back(at);
    for (const std::size_t cut : cuts) {
      const auto error = error_of([&] { decode_pieces(format_, {body.substr(0, cut)}); });
      ASSERT_TRUE(error && error->fault == Fault::transient) << recording.name << " cut at " << cut;
    }
  }
}

TEST_P(Recordings, SignaturesGoBackInOrderToTheirOwnModelOnly) {
  int checked = 0;
  for (const Recording& recording : streams_) {
    const Peek signatures = Peek(recording.expected)["signatures"];
    if (!signatures) continue;
    const AssistantMessage reply = decode_pieces(format_, {recording.body});
    const std::string own = serialize(request_after(model_, reply, true));
    const std::string foreign = serialize(request_after(model_, reply, false));
    std::size_t at = 0;
    for (const json::value& signature : signatures.items()) {
      at = own.find(serialize(signature), at);
      EXPECT_NE(at, std::string::npos) << recording.name;
      EXPECT_THAT(foreign, Not(HasSubstr(serialize(signature))));
      ++checked;
    }
  }
  EXPECT_GT(checked, 0);
}

INSTANTIATE_TEST_SUITE_P(Formats, Recordings, ::testing::ValuesIn(model_names.begin(), model_names.begin() + 4),
                         [](const auto& info) { return model_named(info.param).provider; });

}  // namespace
}  // namespace tenon::providers::testing
