// Clients come and go and the daemon is killed, at random.
#include <random>

#include "lasting.hpp"

namespace tenon::test {
namespace {

// One user's view of a session, over all the connections that it has had.
class Viewer {
 public:
  Viewer(const Sandbox& box, std::string session) : box_(box), session_(std::move(session)) {}

  // Connects again if need be, and resumes from the last entry that it has heard of.
  Client& client() {
    if (std::exchange(connected_, true)) return clients_.back();
    std::int64_t last = 1;
    for (const Peek frame : frames()) last = std::max(last, frame["params"]["_meta"]["tenon"]["seq"].integer());
    clients_.push_back(box_.connect());
    clients_.back().attach(session_, {{"type", "_tenon/seq"}, {"seq", last}});
    return clients_.back();
  }

  // What it had not read by then is lost.
  void drop() {
    if (std::exchange(connected_, false)) clients_.back().close();
  }

  std::vector<std::string> transcript() const { return transcript_of(frames(), session_); }

 private:
  std::vector<Peek> frames() const {
    std::vector<Peek> all;
    for (const Client& each : clients_) {
      const std::vector<Peek> more = each.received([](Peek /*frame*/) { return true; });
      all.insert(all.end(), more.begin(), more.end());
    }
    return all;
  }

  const Sandbox& box_;
  std::string session_;
  std::deque<Client> clients_;
  bool connected_ = false;
};

Script busy_model() {
  std::seed_seq seed{2};
  return [random = std::make_shared<std::mt19937>(seed)](const Request& request) {
    if (asks_for_summary(request)) return says("A summary.");
    if (request.prompt.back().find("The end") != std::string::npos) return says("Goodbye.");
    const std::string word = std::to_string((*random)());
    Reply start = thinks("Hm " + word) + says("Well, ") + says(word + std::string(400, '.'));
    switch ((*random)() % 8) {
      case 0: return start + writes(word, word);
      case 1: return start + runs("echo " + word) + reads(word);
      case 2: return start + fails(500, "busy", {{"retry-after", "0"}});
      default: return start;
    }
  };
}

TEST(P52_ManyClients, EndWithTheSameTranscriptAndEveryAcknowledgedMessage) {
  const ScriptedModel model(busy_model());
  Sandbox box(model, "bypass");
  box.configure({{"providers", window_of(16'000)}});
  const std::string session = box.connect().new_session();
  std::array<Viewer, 3> viewers{{{box, session}, {box, session}, {box, session}}};
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  const auto anyone = [&]() -> Viewer& { return viewers[random() % viewers.size()]; };

  std::vector<std::string> acknowledged;
  for (int turn = 0; turn < 200; ++turn) {
    const std::string text = fmt::format("Message {}", turn);
    Client& sender = anyone().client();
    if (random() % 3 == 0) {  // Its acknowledgement is that it is in the log or the queue.
      Client passing = box.attach(session);
      prompt(passing, text, {{"background", true}, {"steer", random() % 2 == 0}});
    } else {
      prompt(sender, text);
    }
    acknowledged.push_back("user: " + text);

    // Each round trip takes a client a little further into the turn.
    for (auto trips = random() % 6; trips > 0; --trips) anyone().client().call("_tenon/daemon/status", {});
    if (random() % 3 == 0) anyone().drop();
    if (random() % 4 == 0) {
      box.kill_daemon();
      for (Viewer& viewer : viewers) viewer.drop();
    }
  }
  prompt(anyone().client(), "The end");

  Client fresh = box.attach(session);
  fresh.wait_until_shown("agent: Goodbye.");
  const std::vector<std::string> whole = fresh.transcript();
  for (const std::string& message : acknowledged) EXPECT_EQ(std::ranges::count(whole, message), 1) << message;
  for (Viewer& viewer : viewers) {
    viewer.client().call("_tenon/daemon/status", {});
    EXPECT_EQ(viewer.transcript(), whole);
  }
  EXPECT_THAT(fresh.updates("compaction_update"), Not(IsEmpty()));
}

}  // namespace
}  // namespace tenon::test
