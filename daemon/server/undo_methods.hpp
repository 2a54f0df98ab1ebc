// What undo's methods and its slash commands share.
#pragma once

#include "daemon/server/parts.hpp"
#include "protocol/net/async.hpp"
#include "protocol/types/undo_methods.hpp"

namespace tenon::server {

net::Task<method::ListChanges::Result> list_changes(const Parts& parts, method::ListChanges request);
net::Task<method::ReviewChanges::Result> review_changes(const Parts& parts, method::ReviewChanges request);
net::Task<method::KeepChanges::Result> keep_changes(const Parts& parts, method::KeepChanges request);
net::Task<method::Revert::Result> revert_changes(const Parts& parts, method::UndoChanges request);
net::Task<method::Revert::Result> revert_changes(const Parts& parts, method::RedoChanges request);

void add_undo_commands(const Parts& parts);

}  // namespace tenon::server
