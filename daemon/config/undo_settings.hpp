#pragma once

#include <boost/describe.hpp>

namespace tenon::config {

struct Undo {
  bool enabled = true;
};
BOOST_DESCRIBE_STRUCT(Undo, (), (enabled))

}  // namespace tenon::config
