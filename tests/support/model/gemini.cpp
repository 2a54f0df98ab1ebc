// Gemini's generateContent, with the rules of version 3 and later.
#include <deque>

#include <fmt/format.h>

#include "tests/support/model/dialect.hpp"

namespace tenon::test {
namespace {

// Gemini ties a signature to the model and account, but not to the prefix.
std::string call_signature(const Request& request, std::string_view tool) {
  return sign(request.model + request.key, tool);
}

class GeminiReader {
 public:
  explicit GeminiReader(Request& request) : request_(request) {}

  void read() {
    const Peek body(request_.body);
    const std::string& target = request_.http.target;
    const std::size_t model = target.find("/models/");
    require(model != std::string::npos, "the URL names no model");
    request_.model = target.substr(model + 8, target.rfind(':') - model - 8);
    request_.key = header(request_, "x-goog-api-key");
    for (const json::value& tool : body["tools"][0]["functionDeclarations"].items()) {
      add_tool(request_, Peek(tool)["name"].text(), Peek(tool)["parametersJsonSchema"]);
      request_.prompt.push_back(serialize(tool));
    }
    for (const json::value& part : body["systemInstruction"]["parts"].items())
      request_.system += Peek(part)["text"].text();
    request_.prompt.push_back(request_.system);

    std::string_view role;
    for (const json::value& content : body["contents"].items()) {
      role = Peek(content)["role"].text();
      require(role == "user" || role == "model", fmt::format("unknown role '{}'", role));
      const json::array& parts = Peek(content)["parts"].items();
      require(!parts.empty(), "parts must not be empty");
      role == "user" ? read_user(parts) : read_model(parts);
      for (const json::value& part : parts) request_.prompt.push_back(fmt::format("{} {}", role, serialize(part)));
    }
    require(role == "user", "the conversation must end with a user turn");
    require(!unsigned_call_ || request_.model.starts_with("gemini-2"),
            "a function call is missing its thoughtSignature");
  }

 private:
  void read_model(const json::array& parts) {
    require_results();
    for (const json::value& item : parts) {
      const Peek part(item), call = part["functionCall"];
      const std::string_view signature = part["thoughtSignature"].text();
      if (!call) {
        require(!part["text"].text().empty() || !signature.empty(), "a part must not be empty");
        (part["thought"].is_true() ? request_.thoughts : request_.assistant_texts).emplace_back(part["text"].text());
        continue;
      }
      require(signature.empty() || signature == "skip_thought_signature_validator" ||
                  signature == call_signature(request_, call["name"].text()),
              "corrupted thought signature");
      unsigned_call_ = unsigned_call_ || (unanswered_.empty() && signature.empty());
      add_call(request_, call["id"].text(), call["name"].text(), call["args"]);
      unanswered_.push_back(request_.calls.back());
    }
  }

  void read_user(const json::array& parts) {
    if (unanswered_.empty()) unsigned_call_ = false;  // Only the current turn's calls are checked.
    for (const json::value& item : parts) {
      const Peek part(item);
      if (part["functionResponse"]) {
        read_result(part["functionResponse"]);
      } else if (part["inlineData"]) {
        read_media(part);
      } else {
        require(!part["text"].text().empty(), "a part must not be empty");
        request_.user_texts.emplace_back(part["text"].text());
      }
    }
    require_results();
  }

  void read_result(Peek result) {
    require(!unanswered_.empty(), "a function response answers no call");
    const Request::Call& call = unanswered_.front();
    require(result["name"].text() == call.name && (call.id.empty() || result["id"].text() == call.id),
            "function responses must match their calls, in order");
    const Peek response = result["response"];
    require(response.value().is_object(), "a function response needs a response object");
    const bool failed = static_cast<bool>(response["error"]);
    request_.results.push_back({call.id, std::string(response[failed ? "error" : "output"].text()), failed});
    for (const json::value& part : result["parts"].items()) read_media(Peek(part));
    unanswered_.pop_front();
  }

  void read_media(Peek part) {
    add_image(request_, part["inlineData"]["mimeType"].text(), part["inlineData"]["data"].text());
  }

  void require_results() const {
    require(unanswered_.empty(), "the next turn must have as many function responses as there were calls");
  }

  Request& request_;
  std::deque<Request::Call> unanswered_;
  bool unsigned_call_ = false;
};

class GeminiSpeaker : public Speaker {
 public:
  using Speaker::Speaker;

  void say(const std::string& text) override {
    for (const std::string_view piece : pieces(text)) send_part({{"text", piece}});
  }

  void think(const std::string& text) override { send_part({{"text", text}, {"thought", true}}); }

  void call(const Calls& call, const std::string& id) override {
    json::object function{{"name", call.name}};
    try {
      function["args"] = parse_json(call.arguments.empty() ? "{}" : call.arguments);
    } catch (const BadInput&) {
      malformed_ = true;  // Calls arrive whole or not at all.
      return;
    }
    if (!id.empty()) function["id"] = id;
    json::object part{{"functionCall", function}};
    if (!std::exchange(called_, true)) part["thoughtSignature"] = call_signature(request_, call.name);
    send_part(part);
  }

  void end(Finish finish) override {
    const char* usual = malformed_ ? "MALFORMED_FUNCTION_CALL" : "STOP";
    send_part({{"text", ""}}, finish == Finish::length ? "MAX_TOKENS" : finish == Finish::refusal ? "SAFETY" : usual);
  }

 private:
  void send_part(const json::object& part, const char* finish = nullptr) {
    json::object candidate{{"content", {{"role", "model"}, {"parts", json::array(1, part)}}}, {"index", 0}};
    if (finish != nullptr) candidate["finishReason"] = finish;
    const json::object usage{{"promptTokenCount", request_.input_tokens},
                             {"cachedContentTokenCount", request_.cached_tokens},
                             {"candidatesTokenCount", output_tokens}};
    send({{"candidates", json::array(1, candidate)}, {"usageMetadata", usage}, {"modelVersion", request_.model}},
         "\r\n");
  }

  bool called_ = false;
  bool malformed_ = false;
};

json::value gemini_error(int status, std::string_view message) {
  const std::map<int, const char*> names{{400, "INVALID_ARGUMENT"},
                                         {401, "UNAUTHENTICATED"},
                                         {403, "PERMISSION_DENIED"},
                                         {404, "NOT_FOUND"},
                                         {429, "RESOURCE_EXHAUSTED"}};
  const char* name = names.contains(status) ? names.at(status) : "UNAVAILABLE";
  return {{"error", {{"code", status}, {"message", message}, {"status", name}}}};
}

}  // namespace

const Dialect gemini_dialect{Format::gemini, ":streamGenerateContent?alt=sse",
                             [](Request& request) { GeminiReader(request).read(); }, make_speaker<GeminiSpeaker>,
                             gemini_error};

}  // namespace tenon::test
