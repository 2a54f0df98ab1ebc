#include "providers/stream.hpp"

#include "protocol/net/sse.hpp"
#include "protocol/types/text.hpp"
#include "providers/courier.hpp"

namespace tenon::providers {
namespace {

using Stage = net::NetworkError::Stage;

std::unique_ptr<Decoder> decoder_for(const Model& model, const Request& request, OnDelta on_delta) {
  return request.decoder ? request.decoder(std::move(on_delta)) : model.format->decoder(model, std::move(on_delta));
}

// Turns a response's body into deltas and a message.
class ReplyReader {
 public:
  ReplyReader(const Model& model, const Request& request, const OnDelta& on_delta, Usage* spent)
      : on_delta_(on_delta),
        decoder_(decoder_for(model, request, [this](Channel channel, std::string_view text) { hold(channel, text); })),
        events_([this, spent](std::string_view data) {
          any_event_ = true;
          decoder_->on_event(data);
          if (spent != nullptr) *spent = decoder_->usage();
        }) {}

  void feed(std::string_view bytes) {
    constexpr std::size_t enough_for_an_error = 16'384;
    constexpr std::size_t longest_stream = std::size_t{256} << 20;  // A token can come in an event of 400 bytes.
    received_ += bytes.size();
    if (received_ > longest_stream) throw Error("the model's stream passed 256 MiB without ending, so it was stopped");
    events_.feed(bytes);
    if (!any_event_ && start_.size() < enough_for_an_error) start_ += bytes;
    flush();
  }

  // For an event that did not come over HTTP.
  void take(std::string_view data) {
    decoder_->on_event(data);
    flush();
  }

  AssistantMessage finish(const net::HttpResponse& response) {
    if (!response.ok()) throw classify(response.status, response.headers, response.body);
    events_.finish();
    if (any_event_ || trim(start_).empty() || trim(start_).starts_with(':')) return complete();
    if (start_.find("\"error\"") != std::string::npos) throw classify(response.status, response.headers, start_);
    if (trim(start_).starts_with("event:")) return complete();
    throw ProviderError(Fault::rejected, "the answer is no event stream, so check the address: " + summary(start_, 80));
  }

  // Throws unless the reply's end marker has come.
  AssistantMessage complete() {
    AssistantMessage message = decoder_->finish();
    flush();
    return message;
  }

 private:
  void hold(Channel channel, std::string_view text) {
    if (channel != channel_) flush();
    channel_ = channel;
    held_ += text;
  }

  void flush() {
    if (!held_.empty()) on_delta_(channel_, held_);
    held_.clear();
  }

  const OnDelta& on_delta_;
  std::unique_ptr<Decoder> decoder_;
  net::SseParser events_;
  std::size_t received_ = 0;
  bool any_event_ = false;
  std::string start_;
  Channel channel_ = Channel::text;
  std::string held_;
};

}  // namespace

net::Task<AssistantMessage> stream_reply(net::HttpClient& http, const Model& model, const Environment& environment,
                                         Request request, const OnDelta& on_delta, std::stop_token stop, Usage* spent) {
  ReplyReader reader(model, request, on_delta, spent);
  if (model.courier) {
    const Courier::OnEvent on_event = [&](std::string_view data) { reader.take(data); };
    co_await model.courier->carry(std::string(request.body.at(0)), on_event, stop);
    co_return reader.complete();
  }
  const net::HttpRequest post{.method = "POST",
                              .url = std::move(request.url),
                              .headers = std::move(request.headers),
                              .body = std::move(request.body),
                              .patience = model.idle_timeout,
                              .on_body = [&](std::string_view bytes) { reader.feed(bytes); }};
  try {
    co_return reader.finish(co_await http.send(post, environment, stop));
  } catch (const net::NetworkError& error) {
    if (error.stage == Stage::verifying) throw ProviderError(Fault::rejected, error.what());
    if (error.stage == Stage::connecting) throw ProviderError(Fault::unreachable, error.what());
    try {
      co_return reader.complete();  // The connection may have broken after the reply's last event.
    } catch (const ProviderError&) {
      throw ProviderError(Fault::transient, error.what());
    }
  }
}

}  // namespace tenon::providers
