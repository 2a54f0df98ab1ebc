#include "providers/facts.hpp"

#include "protocol/types/codec.hpp"

namespace tenon::providers {

void overlay(Facts& facts, const Facts& better) {
  for_each_member<Facts>([&](auto member) {
    if (better.*member.pointer) facts.*member.pointer = better.*member.pointer;
  });
}

}  // namespace tenon::providers
