// A batch: lanes that each take one item after another through a session of its own, and give the client its result.
#include "daemon/automation/batch.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include "daemon/agent/output_schema.hpp"
#include "daemon/agent/throttle.hpp"
#include "daemon/automation/batch_ledger.hpp"
#include "daemon/automation/batch_result.hpp"
#include "daemon/automation/spool.hpp"
#include "daemon/models/models.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/known_keys.hpp"
#include "daemon/server/later.hpp"
#include "daemon/server/session_config.hpp"
#include "daemon/session/sessions.hpp"
#include "protocol/types/text.hpp"

namespace tenon::automation {
namespace {

constexpr int max_concurrency = 128;
constexpr int max_dead_items = 10;  // In a row. Then the model is down, or the key or the credit is gone.
constexpr std::string_view going_on =
    "That turn was cut short. Go on with the task, and do not repeat what is already done.";

// An item that runs a command holds a dozen descriptors. Raises the daemon's limit as far as that takes and is allowed.
std::int64_t lanes_with_descriptors(std::int64_t wanted) {
  constexpr std::int64_t each = 12, for_others = 256;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t needed = std::min<rlim_t>(for_others + each * wanted, limit.rlim_max);
  limit.rlim_cur = std::max(limit.rlim_cur, needed);
  ::setrlimit(RLIMIT_NOFILE, &limit);
  return (static_cast<std::int64_t>(needed) - for_others) / each;
}

template <class Request>
net::Task<json::value> ask_client(std::weak_ptr<server::Peer> client, Request request) {
  const auto answer = std::make_shared<std::pair<net::Signal, std::optional<json::value>>>();
  if (const auto peer = client.lock()) {
    peer->request(Request::name, std::move(to_json(request).get_object()), [answer](const rpc::Message* response) {
      if (response != nullptr && !response->error) answer->second = response->body;
      answer->first.set();
    });
  } else {
    throw Cancelled();
  }
  co_await answer->first.wait({});
  if (!answer->second) throw Cancelled();
  co_return std::move(*answer->second);
}

class Batch {
 public:
  Batch(Batches& batches, server::Peer& peer, method::RunBatch request)
      : batches_(batches),
        parts_(batches.parts),
        client_(peer.weak_from_this()),
        origin_(peer.origin),
        request_(std::move(request)) {}

  net::Task<method::BatchTally> run(std::stop_token cancelled) {
    const auto interrupt = [this] { stop_.request_stop(); };
    const std::stop_callback on_cancel(cancelled, interrupt), on_stop(batches_.stopping.get_token(), interrupt);
    co_await prepare();
    co_await read_file();
    const std::string name = this->name();
    const auto is_free = [&] { return !batches_.running.contains(name); };
    if (!is_free() && batches_.running.at(name).stop_requested())
      co_await batches_.ended.wait(is_free, net::in(std::chrono::seconds(30)), stop_.get_token());
    if (!is_free()) throw Error("this batch is already running");

    open_ledger(name);
    batches_.running.emplace(name, stop_);
    co_await work_through();
    batches_.running.erase(name);
    batches_.ended.ring();

    if (batches_.stopping.stop_requested()) throw Error("the daemon was stopped");
    if (failure_ && tally_.done < tally_.total) throw Error(*failure_);
    if (stop_.stop_requested()) throw Cancelled();
    if (unfinished_ == 0) ledger_->set_finished(content_);
    co_return tally_;
  }

 private:
  // What would make every item fail is found here, once.
  net::Task<> prepare() {
    if (request_.concurrency < 1 || request_.concurrency > max_concurrency)
      throw BadInput("the concurrency must be from 1 to 128");
    if (request_.shard < 0 || request_.shard >= request_.shards)
      throw BadInput("shards count from 0: of four, the first is 0/4 and the last 3/4");
    if (request_.prompt) require_turn(*request_.prompt);
    if (!request_.outputSchema.is_null()) co_await net::offload([&] { agent::check_schema(request_.outputSchema); });
    cwd_ = server::existing_folder(request_.cwd);
    settings_ = co_await named_settings(parts_, request_.settings, cwd_, origin_, stop_.get_token());
    const config::Config config =
        co_await server::config_of(parts_.home, cwd_, setting_in(settings_, "profile"), origin_->environment);
    const auto notify = [this](std::string text) { tell(std::move(text)); };
    const models::Caller caller{origin_->environment, config, stop_.get_token(), notify, {}, cwd_};
    lease_ = (co_await parts_.models.resolve(settings_["model"], caller)).lease;
    keys_ = parts_.models.keys().known(config, origin_->environment);
    for (const std::string& warning : config.warnings) tell(warning);
    throttle_->on_hold = notify;
  }

  net::Task<> read_file() {
    Spool& spool = spool_.emplace(parts_.home.run());
    while (true) {
      const json::value piece = co_await ask_client(client_, method::ReadBatch{});
      if (stop_.stop_requested()) throw Cancelled();
      if (Peek(piece)["base64"].text().empty()) break;
      Spool::check_size(static_cast<std::size_t>(Peek(piece)["size"].integer()));
      co_await net::offload([&] { spool.append(from_base64(Peek(piece)["base64"].text())); });
    }
    tally_.total = co_await net::offload([&] {
      spool.finish();
      std::int64_t count = 0;
      for (BatchReader reader(spool.source(), request_); const auto item = reader.next(); ++count) {
        if (stop_.stop_requested()) throw Cancelled();
        content_ = fingerprint(content_ + item->key());
      }
      return count;
    });
    reader_.emplace(spool.source(), request_);
  }

  // All that could give other results, but for the items, which may be edited between runs.
  std::string name() const {
    return fingerprint(
        serialize(json::array{cwd_.native(), request_.file.value_or(content_), to_json(request_.prompt),
                              to_json(request_.settings), request_.outputSchema, request_.shard, request_.shards}));
  }

  void open_ledger(const std::string& name) {
    BatchLedger& ledger = ledger_.emplace(parts_.store.database(), name);
    if (request_.fresh) ledger.clear();
    if (!request_.resume && tally_.total > 0 && ledger.is_finished(content_))
      throw BadInput("this batch has already run to its end. --resume prints its results, and --fresh runs it again.");
    ledger.set_finished(std::nullopt);
  }

  net::Task<> work_through() {
    const std::int64_t wanted = std::min<std::int64_t>(request_.concurrency, tally_.total);
    const std::int64_t room = lanes_with_descriptors(batches_.lanes + wanted) - batches_.lanes;
    const std::int64_t count = std::min(wanted, std::max<std::int64_t>(room, 1));
    tell(std::nullopt);
    if (count < wanted)
      tell(fmt::format("{} items run at a time: the daemon may open no more files (ulimit -Hn).", count));
    batches_.lanes += lanes_ = count;
    for (std::int64_t lane = 0; lane < count; ++lane) net::spawn(run_lane());
    if (count > 0) co_await all_ended_.wait({});
    batches_.lanes -= count;
    throttle_->on_hold = {};
  }

  net::Task<> run_lane() {
    try {
      // A session is let go of one item late, so that the project's baseline for undo always has a user and stays.
      std::string earlier;
      for (std::optional<BatchItem> item; !stop_.stop_requested() && !failure_ && (item = reader_->next());) {
        json::value result = co_await take(*item);
        parts_.sessions.sweep();
        const std::string session(Peek(result)["session_id"].text());
        co_await report(*item, std::move(result));
        if (!session.empty()) let_go(parts_, std::exchange(earlier, session));
      }
      let_go(parts_, earlier);
    } catch (const Cancelled&) {
      stop_.request_stop();
    } catch (const std::exception& error) {
      failure_ = to_utf8(error.what());
    }
    parts_.sessions.sweep();
    if (--lanes_ == 0) all_ended_.set();
  }

  net::Task<json::value> take(const BatchItem& item) {
    if (item.problem) co_return json::object{{"stop", "bad_line"}, {"error", *item.problem}};
    const std::optional<BatchLedger::Entry> entry = ledger_->claim(item.key());
    if (entry && !entry->result.empty()) {
      json::value result = parse_json(entry->result);
      result.as_object()["earlier"] = true;
      ++tally_.earlier;
      co_return result;
    }
    SessionPtr session = entry ? parts_.sessions.get(entry->session) : nullptr;
    if (!session) {
      parts_.store.database().transaction([&] {
        session = open_session(parts_, cwd_, settings_, origin_);
        ledger_->add(item.key(), session->id());
      });
    }
    session->secrets.add(keys_);
    const TurnEnd end = co_await turn_of(session, item);
    auto changes = co_await tidy_up(parts_, session, cwd_, origin_);
    if (end.stop != Stop::end && stop_.stop_requested()) throw Cancelled();
    const json::object result = co_await result_of(parts_, session, end, std::move(changes));
    if (end.stop == Stop::end) ledger_->save({session->id(), serialize(result)});
    count(end, !entry);
    co_return result;
  }

  net::Task<TurnEnd> turn_of(SessionPtr session, const BatchItem& item) {
    const session::State& state = session->state();
    if (!state.in_turn && state.last_end && state.last_end->stop == Stop::end) {  // Only its result was not saved.
      TurnEnd end = *state.last_end;
      end.usage = {};
      co_return end;
    }
    if (settings_.contains("worktree")) co_await enter_worktree(parts_, session, cwd_, origin_);
    session::Prompt prompt = prompt_of(state.turn_seq == 0 ? item.prompt : std::string(going_on), origin_);
    prompt.unattended = true;
    prompt.output_schema = request_.outputSchema;
    if (!session->prompts.busy()) session->origin = origin_;  // Its key may be why it failed before.
    session->throttle = throttle_;
    const TurnEnd end = co_await see_through(parts_, session, std::move(prompt), stop_.get_token());
    session->throttle.reset();
    co_return end;
  }

  // One that has failed before does not count against the rest, so that every run gets further.
  void count(const TurnEnd& end, bool is_first_try) {
    tally_.usage += end.usage;
    unfinished_ += end.stop == Stop::end ? 0 : 1;
    if (end.stop != Stop::error || end.usage.output > 0) {
      dead_items_ = 0;
    } else if (is_first_try && ++dead_items_ == max_dead_items) {
      failure_ = fmt::format("ten items in a row got no reply, so no more were started: {}", end.error.value_or(""));
    }
  }

  net::Task<> report(const BatchItem& item, json::value outcome) {
    ++tally_.done;
    tally_.failed += Peek(outcome)["stop"].text() == "end" ? 0 : 1;
    tally_.refused += Peek(outcome)["refused"] ? 1 : 0;
    json::object result{{"item", item.number}, {"line", item.line}};
    if (!item.id.is_null()) result["id"] = item.id;
    if (item.input) result["input"] = *item.input;
    for (auto& field : outcome.as_object()) result[field.key()] = std::move(field.value());
    method::BatchProgress progress{tally_};
    progress.result = std::move(result);
    co_await ask_client(client_, std::move(progress));
  }

  void tell(std::optional<std::string> notice) const {
    const method::BatchProgress progress{.tally = tally_, .notice = std::move(notice)};
    if (const auto peer = client_.lock())
      peer->request(method::BatchProgress::name, to_json(progress).get_object(), [](const rpc::Message*) {});
  }

  Batches& batches_;
  const server::Parts& parts_;
  const std::weak_ptr<server::Peer> client_;
  const OriginPtr origin_;
  const method::RunBatch request_;
  std::stop_source stop_;

  fs::path cwd_;
  Settings settings_;
  std::vector<std::string> keys_;
  std::shared_ptr<void> lease_;  // Keeps a local model's server running between items.
  const std::shared_ptr<agent::Throttle> throttle_ = std::make_shared<agent::Throttle>();

  std::optional<Spool> spool_;
  std::string content_;  // A fingerprint of the items.
  std::optional<BatchReader> reader_;
  std::optional<BatchLedger> ledger_;

  std::int64_t lanes_ = 0;
  net::Signal all_ended_;
  method::BatchTally tally_;
  std::int64_t unfinished_ = 0;  // Items that a later run would try again.
  int dead_items_ = 0;
  std::optional<std::string> failure_;
};

void run_batch(Batches& batches, server::Peer& peer, const method::RunBatch& params, const server::Reply& reply) {
  const auto batch = std::make_shared<Batch>(batches, peer, params);
  answer_later(reply, [batch](std::stop_token stop) -> net::Task<json::value> {
    const method::BatchTally tally = co_await batch->run(std::move(stop));
    co_return to_json(method::RunBatch::Result{tally});
  });
}

}  // namespace

void add_batch_methods(server::Router& router, Batches& batches) { router.bind(batches, run_batch); }

}  // namespace tenon::automation
