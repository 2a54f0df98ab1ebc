#pragma once

#include "storage/store.hpp"

namespace tenon::storage {

// Prepares the statements and reads the pages that a new session needs, so that the first one does not wait for that.
// Nothing is written.
void warm_up(Store& store);

}  // namespace tenon::storage
