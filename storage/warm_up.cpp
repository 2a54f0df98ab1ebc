#include "storage/warm_up.hpp"

#include "protocol/types/error.hpp"
#include "storage/model_facts.hpp"

namespace tenon::storage {

void warm_up(Store& store) {
  const std::string id = "warm-up";
  try {
    store.database().transaction([&] {
      store.save({.id = id});
      store.append(id, store.last(id) + 1, Setting{});
      store.append(id, store.last(id) + 1, AssistantMessage{});
      store.read_line(id, 1, [](Seq, const Entry&) {});
      find_facts(store.database(), "", "");
      throw Cancelled();  // Which rolls it back.
    });
  } catch (const std::exception&) {
    return;  // What is wrong with the store is told to whoever needs it.
  }
}

}  // namespace tenon::storage
