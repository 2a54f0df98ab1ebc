// The commands that need the screen. All others are the daemon's.
#pragma once

#include "clients/tui/app.hpp"

namespace tenon::tui {

// commands.cpp
std::vector<event::Commands::Command> all_commands(const App& app);
std::function<void()> local_command(App& app, std::string_view text);  // Empty if the text is for the daemon.
bool run_shortcut(App& app, const Key& key);

// models.cpp
void welcome(App& app, bool sends_draft);
void pick_model(App& app);
void pick_provider(App& app);

// sessions.cpp
void pick_session(App& app);
void pick_branch(App& app);
void pick_rewind(App& app);
void show_transcript(App& app);

// jobs.cpp
void pick_job(App& app);
void type_into_job(App& app, const std::string& session, int job);

// review.cpp
void review(App& app);

}  // namespace tenon::tui
