// How a prompt's message gets into the log. What throws here refuses the prompt.
#pragma once

#include "daemon/agent/turn.hpp"

namespace tenon::agent {

// True if a prompt with its idempotency key is in the log. Its sender has then been told which.
bool answer_if_repeated(session::Session& session, const session::Prompt& prompt);

// Checks the prompt, reads the settings, instructions and skills, and asks for trust where those wait for it.
net::Task<Surroundings> look_around(session::Session& session, session::Prompt& prompt, const Services& services);

// Finds the model. Then, unless the prompt only asks for a compaction, logs what that must be told, and the message.
net::Task<> open_turn(Turn& turn);

// For a message that enters a turn which is under way.
net::Task<> accept_steer(Turn& turn, const session::Prompt& steer);

}  // namespace tenon::agent
