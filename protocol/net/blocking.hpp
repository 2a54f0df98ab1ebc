#pragma once

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_future.hpp>

#include "protocol/net/async.hpp"

namespace tenon::net {

// From a worker: runs a task on the loop, and returns or throws what it does.
template <class T>
T wait_for(Task<T> task) {
  return asio::co_spawn(loop(), std::move(task), asio::use_future).get();
}

}  // namespace tenon::net
