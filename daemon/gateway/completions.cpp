// A session's turn, dressed as one reply of a model in OpenAI's Chat Completions API.
#include <fmt/format.h>

#include "daemon/gateway/repeats.hpp"
#include "daemon/gateway/requests.hpp"
#include "daemon/gateway/text/chat_reply.hpp"
#include "daemon/gateway/text/chat_request.hpp"
#include "daemon/gateway/text/wording.hpp"
#include "protocol/net/bell.hpp"
#include "protocol/types/text.hpp"

namespace tenon::gateway {
namespace {

constexpr std::size_t max_request = std::size_t{23} << 20;
constexpr std::chrono::seconds wait_for_retry{10};  // The SDKs pause for at most 8.

net::Served stream_answer() {
  net::Served served;
  served.headers = {{"Content-Type", "text/event-stream"}, {"Cache-Control", "no-store"}};
  return served;
}

class Completion final : public session::Client, public std::enable_shared_from_this<Completion> {
 public:
  Completion(std::shared_ptr<Channel> channel, ChatRequest request)
      : channel_(std::move(channel)), request_(std::move(request)) {
    all().insert(this);
    ++open_completions;
  }
  Completion(const Completion&) = delete;
  Completion& operator=(const Completion&) = delete;
  ~Completion() override {
    --open_completions;
    all().erase(this);
    if (!session_) return;
    session_->audience.leave(*this);
    if (!end_) net::post([session = session_, id = id_] { cancel(*session, id); });
    channel_->release(session_);
  }

  // The one that this request repeats, if its turn goes on. Not every client says that it retries.
  static std::shared_ptr<Completion> repeated_by(const Channel& channel, const ChatRequest& request, bool is_retry) {
    std::shared_ptr<Completion> found;
    for (Completion* each : all()) {
      if (each->channel_->name != channel.name || each->request_.own_mark != request.own_mark) continue;
      if (each->awaits_retry_) return each->shared_from_this();
      if (is_retry) found = each->shared_from_this();
    }
    return found;
  }

  const std::string& session_id() const { return session_->id(); }

  net::Task<net::Served> answer(std::stop_token left) {
    if (!session_) submit();
    awaits_retry_ = false;
    bell_.ring();
    try {
      co_await bell_.wait([this] { return end_ || (request_.streams && (began_ || !steps_.empty())); },
                          net::Deadline::max(), left);
    } catch (const Cancelled&) {
      if (!request_.streams && session_->audience.is_asked()) {
        awaits_retry_ = true;
        net::spawn(await_retry(shared_from_this()));
      }
      throw;
    }
    net::Served served;
    if (end_ && has_failed(*end_)) {
      served = error_answer(status_, remark_on(*end_));
      served.headers["X-Should-Retry"] = "false";  // The SDKs would, and its calls would run again.
    } else if (end_ && !request_.streams) {
      conclude();
      served = json_answer(200, shape_.whole(text_, *end_));
    } else {
      served = stream_answer();
      served.stream = std::bind_front(&Completion::stream, shared_from_this(), left);
    }
    served.headers["Tenon-Session"] = session_->id();
    co_return served;
  }

  void tell(std::string_view /*session*/, const event::Event& event, Seq /*seq*/) override {
    if (!began_ || end_) return;
    if (const auto* call = std::get_if<event::CallMade>(&event)) steps_ += call->title + '\n';
    const auto* reply = std::get_if<event::Reply>(&event);
    if (reply != nullptr && !reply->reasoning && request_.schema.is_null()) take(*reply);
    bell_.ring();
  }

  // The API has no way to answer, so it waits for another client.
  bool ask(std::string_view session, session::QuestionId /*id*/, const event::Question& /*question*/,
           session::OnAnswer /*on_answer*/) override {
    steps_ += fmt::format("Waiting for your answer in tenon. `tenon attach {}` shows the question.\n", session);
    bell_.ring();
    return true;
  }
  void withdraw(session::QuestionId /*id*/) override {}

 private:
  static void cancel(session::Session& session, const std::string& message) try {
    session.prompts.cancel(message);
  } catch (const Error& error) {
    session.notify(error.what());
  }

  static std::set<Completion*>& all() {
    static std::set<Completion*> completions;
    return completions;
  }

  // A client that leaves while a question is open has most likely timed out, so its turn is kept a little longer.
  static net::Task<> await_retry(std::shared_ptr<Completion> self) {
    co_await self->bell_.wait([&] { return !self->awaits_retry_; }, net::in(wait_for_retry), {});
  }

  void submit() {
    session::Prompt prompt{.message = {id_, request_.message, request_.own_mark}, .output_schema = request_.schema};
    session_ = channel_->session_of(request_.earlier_mark);
    channel_->ledger.unbind(request_.earlier_mark);  // Whoever asks from there again starts a session of their own.
    if (!session_) {
      session_ = channel_->new_session();
      prompt.message.content.insert(prompt.message.content.begin(), request_.earlier.begin(), request_.earlier.end());
    }
    const auto if_there = [weak = weak_from_this()](auto act) {
      return [weak, act](const auto& news) {
        const auto self = weak.lock();
        if (!self) return;
        act(*self, news);
        self->bell_.ring();
      };
    };
    prompt.sender.is_there = [] { return true; };  // So that no prompt is held for a visitor who has left.
    prompt.sender.accepted = if_there([](Completion& self, const std::string& /*id*/) { self.began_ = true; });
    prompt.sender.ended = if_there([](Completion& self, const TurnEnd& end) {
      self.end_ = end;
      self.text_ += end.output.value_or("");
    });
    prompt.sender.refused = if_there([](Completion& self, const std::exception& error) {
      self.end_ = TurnEnd{Stop::error, self.channel_->secrets.hidden(error.what())};
      if (dynamic_cast<const BadInput*>(&error) != nullptr) self.status_ = 400;
    });
    session_->audience.join(*this);
    channel_->ledger.bind(request_.own_mark, session_->id());
    channel_->submit(session_, std::move(prompt));
  }

  // The replies of a turn make one text. A reply that broke off is taken back, as far as it has not been sent.
  void take(const event::Reply& reply) {
    if (std::exchange(reply_, reply.id) != reply.id) reply_start_ = text_.size();
    if (reply.replaces && sent_ > reply_start_) return text_.resize(sent_);
    if (reply.replaces) text_.resize(reply_start_);
    if (reply_start_ > 0 && text_.size() == reply_start_ && !reply.text.empty()) text_ += "\n\n";
    text_ += reply.text;
  }

  // The next request of this conversation finds the session by what it has now had.
  void conclude() const { channel_->ledger.bind(request_.mark_after(text_), session_->id()); }

  std::string news() {
    return shape_.news(std::exchange(steps_, {}), text_.substr(std::exchange(sent_, text_.size())));
  }

  std::string ending(const TurnEnd& end) {
    if (has_failed(end)) return news() + stream_event(error_body(status_, remark_on(end)));
    conclude();
    return news() + shape_.closing(end, request_.streams_usage);
  }

  net::Task<> stream(std::stop_token left, net::SendPiece send) {
    std::string piece = shape_.opening();
    for (bool is_last = false; !is_last;) {
      co_await send(std::move(piece));
      // Proxies and clients drop a stream that is silent for long.
      co_await bell_.wait([this] { return end_ || !steps_.empty() || text_.size() > sent_; },
                          net::in(std::chrono::seconds(15)), left);
      is_last = end_.has_value();
      piece = end_ ? ending(*end_) : news();
    }
    co_await send(std::move(piece));
  }

  const std::shared_ptr<Channel> channel_;
  const ChatRequest request_;
  const std::string id_ = random_id();
  const ChatReply shape_{id_, channel_->name};
  SessionPtr session_;
  net::Bell bell_;

  bool awaits_retry_ = false;
  bool began_ = false;
  std::optional<TurnEnd> end_;
  unsigned status_ = 502;  // If it fails.
  std::string steps_;      // That have not been sent.
  std::string text_;
  std::size_t sent_ = 0;
  std::string reply_;  // The id of the last one, and where it starts in the text.
  std::size_t reply_start_ = 0;
};

net::Served answer_again(const Channel& channel, const ChatRequest& request, const EarlierRun& run) {
  if (run.is_last) channel.ledger.bind(request.mark_after(run.text), run.session);
  const ChatReply shape{run.message, channel.name};
  const TurnEnd end = run.end.value_or(TurnEnd{});
  net::Served served = request.streams ? stream_answer() : json_answer(200, shape.whole(run.text, end));
  if (request.streams)
    served.body = shape.opening() + shape.news("", run.text) + shape.closing(end, request.streams_usage);
  served.headers["Tenon-Session"] = run.session;
  return served;
}

net::Served refuse_retry(const std::string& session) {
  net::Served served = error_answer(
      409, fmt::format("This request has already run, and is not run again, as its calls may have had effects. "
                       "`tenon attach {}` shows how far it came. To ask anew, change its words or its Idempotency-Key.",
                       session));
  served.headers["X-Should-Retry"] = "false";
  served.headers["Tenon-Session"] = session;
  return served;
}

}  // namespace

net::Task<net::Served> answer_as_model(std::shared_ptr<Channel> channel, net::Visit visit) {
  const std::string route = visit.method + ' ' + visit.target.substr(0, visit.target.find('?'));
  const json::object model{{"id", channel->name}, {"object", "model"}, {"created", 0}, {"owned_by", "tenon"}};
  if (route == "GET /v1/models") co_return json_answer(200, {{"object", "list"}, {"data", json::array(1, model)}});
  if (route == "GET /v1/models/" + channel->name) co_return json_answer(200, model);
  if (route != "POST /v1/chat/completions")
    co_return error_answer(404, "there are only POST /v1/chat/completions and GET /v1/models");

  const std::string body = co_await visit.read_body(max_request);
  ChatRequest request = co_await net::offload([&] { return ChatRequest(body, visit.header("idempotency-key")); });
  co_await channel->refresh();

  const Attempt attempt = attempt_of(visit);
  const auto earlier = attempt == Attempt::first ? std::nullopt : earlier_run(*channel, request.own_mark);
  if (attempt == Attempt::keyed && earlier && earlier->has_reply()) co_return answer_again(*channel, request, *earlier);
  const bool is_forbidden = earlier && earlier->forbids(attempt);
  auto completion = Completion::repeated_by(*channel, request,
                                            is_forbidden || attempt == Attempt::retry || attempt == Attempt::keyed);
  if (completion && request.streams) co_return refuse_retry(completion->session_id());  // A stream cannot be joined.
  if (!completion) {
    if (earlier && is_forbidden) co_return refuse_retry(earlier->session);
    channel->ledger.unbind(request.own_mark);  // So that, if it is turned away, its retry is not taken for that one's.
    if (channel->is_full()) co_return busy_answer();
    completion = std::make_shared<Completion>(channel, std::move(request));
  }
  co_return co_await completion->answer(visit.left);
}

}  // namespace tenon::gateway
