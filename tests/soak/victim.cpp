#include "victim.hpp"

namespace tenon::test {

Victim::Victim(Kills& kills, std::string_view mode) : box(model.server, mode), kills_(kills) {
  box.configure({{"undo", {{"wait_ms", 60'000}}}});  // Tests must not depend on the machine's speed.
}

Client& Victim::client() {
  if (client_) return *client_;
  if (box.daemon_pid() == 0) daemon.start();
  client_.emplace(daemon.connect()).new_session();
  return *client_;
}

void Victim::turn(const std::vector<Reply>& steps) {
  EXPECT_THAT(model.turn(client(), fmt::format("Message {}", ++turns_), steps), EndsWell());
}

Peek Victim::changes(std::string_view verb, json::object params) {
  const Peek result = client().call_on_session(fmt::format("_tenon/changes/{}", verb), std::move(params));
  EXPECT_FALSE(result["stopped"].is_true()) << serialize(result.value());
  return result;
}

bool Victim::strike(const std::function<void()>& work, const std::function<bool()>& is_inside) {
  const auto transcript = [this] { return client_ ? client_->transcript() : std::vector<std::string>(); };
  const auto earlier = std::ssize(transcript());
  const std::int64_t step =
      kills_.steps == 0 ? INT64_MAX : 1 + static_cast<std::int64_t>(kills_.random() % (kills_.steps * 11 / 10 + 1));
  bool finished = false;
  const std::optional<std::int64_t> steps = daemon.kill_at(step, [&] {
    work();
    finished = true;
  });
  std::vector<std::string> settled = transcript();
  shown_.assign(settled.begin() + earlier, settled.end());
  if (steps) {
    kills_.steps = *steps;
  } else {
    ++kills_.all;
    kills_.inside += !finished && is_inside() ? 1 : 0;
    // A prompt or a call's result acknowledges all before it.
    const auto is_logged = [](const std::string& line) {
      return line.starts_with("user") || line.ends_with("completed");
    };
    while (!finished && std::ssize(settled) > earlier && !is_logged(settled.back())) settled.pop_back();
    recover(settled);
  }
  turn({});
  expect_intact_stores(box);
  return finished;
}

void Victim::recover(const std::vector<std::string>& settled) {
  const Tree left = tree();
  daemon.start();
  if (client_) {
    const std::string session = client_->session();
    client_.emplace(daemon.connect()).attach(session);
  }
  std::vector<std::string> kept = client().transcript();
  kept.resize(settled.size());
  EXPECT_EQ(kept, settled);
  changes("list");  // It waits for undo's own recovery.
  kills_.mended += tree() != left ? 1 : 0;
  EXPECT_TRUE(fs::is_empty(box.home / "edits"));
}

void kill_repeatedly(const Series& series, const std::function<void(Victim&)>& round) {
  const int wanted = amount(4, 125);
  Kills kills;
  std::optional<Victim> victim;
  for (int n = 0; (kills.inside < wanted || kills.mended < series.mended) && !testing::Test::HasFailure(); ++n) {
    ASSERT_LT(n, 200 + 20 * wanted) << "too few kills land inside";
    SCOPED_TRACE(fmt::format("round {}", n));
    if (n % series.rounds_each == 0) victim.emplace(kills, series.mode);
    round(*victim);
  }
  fmt::print("{} kills among {} steps: {} inside, {} with files to put back\n", kills.all, kills.steps, kills.inside,
             kills.mended);
}

}  // namespace tenon::test
