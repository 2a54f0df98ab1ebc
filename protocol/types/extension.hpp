#pragma once

#include "protocol/types/codec.hpp"
#include "protocol/types/events.hpp"

namespace tenon::event {

// From a described struct whose static `name` is the notification's method. `sessionId` is added on the way.
template <class Params>
Extension extension(const Params& params) {
  return {Params::name, serialize(to_json(params))};
}

}  // namespace tenon::event
