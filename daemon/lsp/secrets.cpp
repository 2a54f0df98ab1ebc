#include "daemon/lsp/secrets.hpp"

#include <algorithm>

#include "tools/workspace/index.hpp"

namespace tenon::lsp {

bool Secrets::have_changed(const tools::Confinement* sandbox, const tools::Workspace& workspace) {
  if (sandbox == nullptr || !sandbox->hides) return false;
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<tools::Index> index = workspace.index();
  const std::uint64_t generation = index->generation();
  if (generation_ != generation) {
    index->list("", [&](const tools::Index::Entry& entry) {
      if (!judged_.insert(std::hash<std::string_view>()(entry.path)).second) return;
      const fs::path file = workspace.options().root / entry.path;
      if (sandbox->hides(file)) at_first_[file] = generation_ ? tools::Stamp() : tools::Stamp::at(file);
    });
    generation_ = generation;
  }
  return std::ranges::any_of(at_first_, [](const auto& each) {
    const tools::Stamp now = tools::Stamp::at(each.first);
    return now.exists() && !now.same_as(each.second);
  });
}

}  // namespace tenon::lsp
