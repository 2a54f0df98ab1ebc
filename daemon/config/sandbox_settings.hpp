#pragma once

#include <boost/describe.hpp>

namespace tenon::config {

struct Sandbox {
  bool enabled = true;
};
BOOST_DESCRIBE_STRUCT(Sandbox, (), (enabled))

}  // namespace tenon::config
