#include "soak.hpp"

#include <fstream>

#include "storage/database.hpp"

namespace tenon::test {

int amount(int quick, int full) {
  return variable(current_environment(), "TENON_FULL") == "1" && !is_sanitized ? full : quick;
}

std::mt19937 seeded_random() {
  const std::string seed(variable(current_environment(), "TENON_SEED"));
  return std::mt19937(seed.empty() ? 1 : std::stoul(seed));
}

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const std::string name = entry.path().filename();
    if (name.find_first_not_of("0123456789") != std::string::npos) continue;
    std::string status;
    if (!std::getline(std::ifstream(entry.path() / "stat"), status)) continue;
    if (std::stoi(status.substr(status.rfind(')') + 4)) == parent) children.push_back(std::stoi(name));
  }
  return children;
}

std::string ask_database(const fs::path& file, const char* sql) {
  storage::Database database(file);
  storage::Rows rows = database.query(sql);
  return rows.next() ? rows.text(0) : "";
}

void expect_intact_stores(const Sandbox& box) {
  for (const char* name : {"tenon.db", "undo.db"}) {
    if (!fs::exists(box.home / name)) continue;
    EXPECT_EQ(ask_database(box.home / name, "PRAGMA integrity_check"), "ok") << name;
  }
}

void PlannedModel::plan(const std::vector<Reply>& steps) {
  const std::scoped_lock lock(mutex_);
  steps_.assign(steps.begin(), steps.end());
}

TurnEnded PlannedModel::turn(Client& client, std::string_view text, const std::vector<Reply>& steps) {
  plan(steps);
  return client.turn(text);
}

Reply PlannedModel::next() {
  const std::scoped_lock lock(mutex_);
  if (steps_.empty()) return says("Done.");
  Reply reply = std::move(steps_.front());
  steps_.pop_front();
  return reply;
}

}  // namespace tenon::test
