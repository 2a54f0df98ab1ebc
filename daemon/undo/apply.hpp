// Changes files for an undo or a redo: all of them, or none.
#pragma once

#include <functional>

#include "daemon/undo/contents.hpp"

namespace tenon::undo {

// `moves` are in order of path, and their versions are stored. `conclude` runs in the transaction that makes it final.
// Throws Error, with the files as they were.
void apply(Store& store, const std::vector<Move>& moves, const std::function<void()>& conclude);

// Takes back what a daemon that died, or failed, in the middle of `apply` had done. Throws Error.
void roll_back(Store& store);

}  // namespace tenon::undo
