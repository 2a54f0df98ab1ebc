#pragma once

#include <condition_variable>

#include "protocol/rpc/message.hpp"
#include "tools/shell/service.hpp"

namespace tenon::lsp {

using tools::Clock;

// The server has ended, so another may do better.
struct Gone : Error {
  using Error::Error;
};

// JSON-RPC with one run of a server's program. Any worker may use it. One thread reads and another writes, so that
// no server can hold the others up.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  struct End {
    std::string why;
    bool is_failure = false;
  };

  Connection(std::string name, std::chrono::seconds idle_life) : name_(std::move(name)), idle_life_(idle_life) {}

  void open(tools::Service service);
  void close(End end);  // Never blocks.
  std::optional<End> end() const;
  void check_open() const;  // Throws Gone.

  // Blocks. Throws Gone, Cancelled, RpcError with the server's answer, or Error at the deadline.
  json::value request(std::string_view method, const json::value& params, Clock::time_point deadline,
                      const std::stop_token& stop);
  void notify(std::string_view method, const json::value& params);

  // It does not count as idle while this lives.
  std::shared_ptr<void> use();
  Clock::time_point last_used() const;

  // Set before `open`, and called on the thread that reads. The first returns the answer to a request, if it has one.
  std::function<std::optional<json::value>(const rpc::Message&)> on_message;
  std::function<void()> on_end;

 private:
  void send(std::string_view message);
  void take(std::string_view frame);
  void write_to(const Fd& input);

  const std::string name_;
  const std::chrono::seconds idle_life_;
  std::stop_source closing_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::string outbox_;
  std::map<std::int64_t, std::optional<rpc::Message>> answers_;  // That somebody waits for.
  std::int64_t last_id_ = 0;
  int users_ = 0;
  Clock::time_point used_ = Clock::now();
  std::optional<End> end_;
};

}  // namespace tenon::lsp
