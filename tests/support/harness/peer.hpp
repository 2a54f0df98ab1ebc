// A JSON-RPC peer for tests. It shares no code with the product's, keeps every frame, and waits on what arrives.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "protocol/types/json.hpp"
#include "tests/support/harness/process.hpp"

namespace tenon::test {

// The peer has closed the connection.
struct Disconnected : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Empty if nobody listens there.
Fd connect_to(const fs::path& socket);

// What it returns stays valid as long as it lives.
class Peer {
 public:
  using Match = std::function<bool(Peek frame)>;

  explicit Peer(const fs::path& socket);
  explicit Peer(std::unique_ptr<Process> process);  // Over its standard input and output.

  void send_bytes(std::string_view bytes) const;
  void notify(std::string_view method, const json::object& params) const;
  void respond(Peek request, const json::object& result) const;
  int send(std::string_view method, const json::object& params);  // Returns the request's id.

  Peek response(const json::value& id);                                // The whole frame.
  Peek call(std::string_view method, const json::object& params);      // The result. Throws on an error.
  Peek error_of(std::string_view method, const json::object& params);  // The error, or null.

  // The first matching frame that no earlier wait has returned.
  Peek wait_for(std::string_view what, const Match& match);
  Peek wait_for(std::string_view method);

  // Reads one more frame. Throws Disconnected at the end.
  void receive(std::string_view what);

  // The matching frames that have been read so far.
  std::vector<Peek> received(const Match& match) const;
  std::vector<Peek> received(std::string_view method) const;

  void close();
  Process& process() const { return *process_; }

 protected:
  void skip(const Match& match);  // Later waits pass over the matching frames that have been read.

 private:
  struct Frame {
    json::value value;
    bool taken = false;
  };

  std::string recent() const;

  std::unique_ptr<Process> process_;
  Fd in_, out_;
  std::string buffer_;
  std::deque<Frame> frames_;
  int last_id_ = 0;
};

}  // namespace tenon::test
