#include "daemon/server/model_methods.hpp"

#include <algorithm>

#include "daemon/models/downloads.hpp"
#include "daemon/models/overview.hpp"
#include "daemon/server/later.hpp"

namespace tenon::server {
namespace {

using namespace std::chrono_literals;
using models::Caller;
using Answer = net::Task<json::value>;

// Sends notifications to a peer for as long as it stays.
auto teller(Peer& peer) {
  return [weak = peer.weak_from_this()](const auto& news) {
    if (const auto listener = weak.lock()) listener->outlet.send(rpc::notification(news.name, to_json(news)));
  };
}

// Passes on a step's start and end, and ten reports a second in between.
models::OnProgress throttled(models::OnProgress tell) {
  using Clock = std::chrono::steady_clock;
  return [tell = std::move(tell), status = std::string(), last = Clock::time_point()](const auto& progress) mutable {
    if (progress.status == status && progress.done < progress.total && Clock::now() - last < 100ms) return;
    status = progress.status;
    last = Clock::now();
    tell(progress);
  };
}

// A server that tenon merely finds is taken unasked only after the first run.
bool must_choose(const std::vector<method::ModelInfo>& models, storage::Store& store) {
  constexpr std::int64_t most_blank = 100;
  const auto is_blank = [](const storage::SessionRow& session) { return session.title.empty(); };
  return std::ranges::none_of(models, &method::ModelInfo::is_default) ||
         std::ranges::all_of(store.list("", INT64_MAX, most_blank), is_blank);
}

}  // namespace

ModelMethods::ModelMethods(Router& router, const Home& home, storage::Store& store, models::Models& models,
                           net::HttpClient& http)
    : home_(home), store_(store), models_(models), http_(http) {
  router.bind(*this, &ModelMethods::list);
  router.bind(*this, &ModelMethods::refresh);
  router.bind(*this, &ModelMethods::check);
  router.bind(*this, &ModelMethods::pull);
  router.bind(*this, &ModelMethods::remove);
}

void ModelMethods::answer(const Peer& peer, const Reply& reply, std::function<Answer(const Caller&)> work) {
  answer_later(reply, [this, origin = peer.origin, work = std::move(work)](std::stop_token stop) -> Answer {
    // No project has a say in models.
    const config::Config config = co_await net::offload([&] { return config::load(home_, home_.config); });
    co_return co_await work({origin->environment, config, std::move(stop)});
  });
}

void ModelMethods::list(Peer& peer, const method::ListModels& params, const Reply& reply) {
  answer(peer, reply, [this, params](const Caller& caller) -> Answer {
    method::ListModels::Result list = co_await models::list_models(models_, params, caller);
    list.must_choose = must_choose(list.models, store_);
    co_return to_json(list);
  });
}

void ModelMethods::refresh(Peer& peer, const method::RefreshModels& /*params*/, const Reply& reply) {
  answer(peer, reply, [this](const Caller& caller) -> Answer {
    method::RefreshModels::Result result;
    for (const models::Offer& offer : co_await models_.survey({}, caller)) {
      if (offer.problem) result.problems.push_back(*offer.problem);
    }
    for (const auto& [provider, count] : co_await models_.knowledge().refresh(caller)) {
      ++result.providers;
      result.models += count;
    }
    co_return to_json(result);
  });
}

void ModelMethods::check(Peer& peer, const method::CheckModels& params, const Reply& reply) {
  answer(peer, reply, [this, params, tell = teller(peer)](const Caller& caller) -> Answer {
    co_return to_json(co_await models::check_models(models_, http_, params, caller, tell));
  });
}

void ModelMethods::pull(Peer& peer, const method::PullModel& params, const Reply& reply) {
  answer(peer, reply, [this, params, tell = teller(peer)](const Caller& caller) -> Answer {
    co_await models::pull_model(models_, http_, params.model, caller, throttled(tell));
    co_return json::object();
  });
}

void ModelMethods::remove(Peer& peer, const method::RemoveModel& params, const Reply& reply) {
  answer(peer, reply, [this, params](const Caller& caller) -> Answer {
    co_await models::remove_model(models_, http_, params.model, caller);
    co_return json::object();
  });
}

}  // namespace tenon::server
