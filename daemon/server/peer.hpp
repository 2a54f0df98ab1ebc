#pragma once

#include "daemon/session/session.hpp"
#include "protocol/rpc/acp.hpp"
#include "protocol/rpc/frames.hpp"
#include "protocol/rpc/message.hpp"

namespace tenon::server {

class Router;

// Where a peer's frames go.
class Outlet {
 public:
  virtual ~Outlet() = default;
  virtual void send(std::string_view frame) = 0;
  // Writes what it can at once, for a handler that has more to do after its answer.
  virtual void flush() {}
  // The client will see the end of the stream only when this process has gone.
  virtual void hold_until_exit() = 0;
};

struct OpenPrompt {
  std::string session;
  std::string message;
};
BOOST_DESCRIBE_STRUCT(OpenPrompt, (), (session, message))

// One client's side of the protocol, apart from its socket. Destroying it detaches it from its sessions.
class Peer final : public session::Client, public std::enable_shared_from_this<Peer> {
 public:
  Peer(const Router& router, Outlet& outlet);
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer() override;

  void receive(const rpc::FrameReader::Frame& frame);

  // Remembers a session whose audience it has joined.
  void hold(const std::shared_ptr<session::Session>& session);
  void detach(const std::string& session);
  std::vector<std::string> attached() const;
  std::vector<session::QuestionId> open_questions() const;
  // True if all that is open in either direction is prompts and questions.
  bool is_at_rest() const { return requests_.empty() && cancellers.size() == prompts.size(); }

  void tell(std::string_view session, const event::Event& event, Seq seq) override;
  bool ask(std::string_view session, session::QuestionId id, const event::Question& question,
           session::OnAnswer on_answer) override;
  void withdraw(session::QuestionId id) override;

  // Sends a request of the daemon's own. `on_response` gets the response, or nothing if the client leaves first.
  using OnResponse = std::function<void(const rpc::Message* response)>;
  void request(std::string_view method, json::object params, OnResponse on_response);

  Outlet& outlet;
  acp::Dialect dialect;
  bool began = false;  // It has made a request other than `initialize`.
  std::shared_ptr<const session::Origin> origin;
  std::map<std::string, std::function<void()>> cancellers;  // Of its open requests, by their id as JSON.
  std::map<std::string, OpenPrompt> prompts;                // Those of them that are prompts.
  bool watches = false;                                     // It hears of changes to every session.
  std::shared_ptr<void> listener;  // For the web, which lasts as long as the client that asked for it.
  std::string page_folder;         // Set if it came through one.

 private:
  const Router& router_;
  std::map<std::string, std::shared_ptr<session::Session>> sessions_;
  std::map<session::QuestionId, session::OnAnswer> questions_;
  std::map<std::string, OnResponse, std::less<>> requests_;
};

}  // namespace tenon::server
