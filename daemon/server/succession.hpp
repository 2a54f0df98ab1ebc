// What a daemon leaves to the newer one that replaces it in its process. Later releases must go on reading this.
#pragma once

#include "daemon/server/peer.hpp"

namespace tenon::server {

struct PassedConnection {
  int descriptor = -1;
  std::string unread;  // Base64, as is the next.
  std::string unsent;
  acp::Dialect dialect;
  bool began = false;
  bool watches = false;
  method::Hello origin;
  std::vector<std::string> sessions;
  std::map<std::string, OpenPrompt> prompts;  // By the request's id as JSON.
  std::vector<session::QuestionId> questions;
};
BOOST_DESCRIBE_STRUCT(PassedConnection, (),
                      (descriptor, unread, unsent, dialect, began, watches, origin, sessions, prompts, questions))

struct PassedTurn {
  std::string session;
  session::Prompt prompt;
  std::map<std::string, method::Hello> origins;  // Of that prompt and the waiting ones, by message.
  std::vector<Note> news;
};
BOOST_DESCRIBE_STRUCT(PassedTurn, (), (session, prompt, origins, news))

struct Succession {
  int lock = -1;
  int listener = -1;
  bool on_demand = false;
  session::QuestionId last_question = 0;
  std::map<std::string, method::Hello> origins;  // By session.
  std::vector<PassedTurn> turns;
  std::vector<PassedConnection> connections;
  std::map<std::string, json::value> mcp_servers;  // That clients passed, by session.
};
BOOST_DESCRIBE_STRUCT(Succession, (),
                      (lock, listener, on_demand, last_question, origins, turns, connections, mcp_servers))

}  // namespace tenon::server
