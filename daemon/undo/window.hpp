#pragma once

#include <functional>
#include <vector>

#include "daemon/config/undo_settings.hpp"
#include "daemon/undo/version.hpp"
#include "protocol/types/conversation.hpp"

namespace tenon::undo {

// A turn, as one that changes files.
struct Owner {
  bool operator==(const Owner&) const = default;

  std::string session;
  Seq turn = 0;
  std::int64_t since = 0;  // Its start, as file_time_now gives it.
  std::string helper;      // The sub-agent that acts for it, if one does.

  const std::string& actor() const { return helper.empty() ? session : helper; }
};
BOOST_DESCRIBE_STRUCT(Owner, (), (session, turn, since))

// A stretch of time in which the same commands run. What changes in it is theirs, or with none the user's.
struct Window {
  bool operator==(const Window&) const = default;

  std::vector<Owner> owners;
  Doubt doubt = Doubt::none;
};

// All that it takes to follow a project.
struct Setup {
  bool operator==(const Setup&) const = default;

  std::string root;
  std::string home, config_home;         // The user's.
  std::vector<std::string> own_folders;  // tenon's.
  config::Undo settings;
};
BOOST_DESCRIBE_STRUCT(Setup, (), (root, home, config_home, own_folders, settings))

// Says, on any thread, that a session's changes are others now. A warning, unless it is empty, is for the user.
using Tell = std::function<void(const std::string& session, const std::string& warning)>;

}  // namespace tenon::undo
