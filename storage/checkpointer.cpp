#include "storage/checkpointer.hpp"

#include <sqlite3.h>

namespace tenon::storage {
namespace {

constexpr int pages_between = 2'000;
// The log starts over only if nothing was written during a checkpoint. Past this length, writing waits for one.
constexpr int pages_at_most = 8'000;

}  // namespace

Checkpointer::Checkpointer(Database& database) : database_(database) {
  const auto hook = [](void* self, sqlite3*, const char*, int pages) {
    static_cast<Checkpointer*>(self)->on_commit(pages);
    return SQLITE_OK;
  };
  sqlite3_wal_hook(database.handle(), hook, this);
}

Checkpointer::~Checkpointer() { sqlite3_wal_hook(database_.handle(), nullptr, nullptr); }

void Checkpointer::on_commit(int pages) {
  if (pages < started_at_) started_at_ = 0;
  const bool idle = !running_.valid() || running_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  // A checkpoint that fails loses nothing and is tried again, so its error is not looked at.
  if (pages >= pages_at_most) {
    if (!idle) running_.wait();
    sqlite3_wal_checkpoint(database_.handle(), nullptr);
  } else if (idle && pages >= started_at_ + pages_between) {
    started_at_ = pages;
    running_ = std::async(std::launch::async,
                          [path = database_.path()] { Database(path).run("PRAGMA wal_checkpoint(PASSIVE)"); });
  }
}

}  // namespace tenon::storage
