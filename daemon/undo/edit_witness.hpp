#pragma once

#include "daemon/undo/projects.hpp"
#include "tools/workspace/commit.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::undo {

// While it lives, what a workspace's file tools change is stored before they change it.
class EditWitness final : public tools::Witness {
 public:
  EditWitness(Store& store, Projects& projects, const Tell& tell, tools::Workspace& workspace, const Owner& owner,
              const config::Undo& settings);
  EditWitness(const EditWitness&) = delete;
  EditWitness& operator=(const EditWitness&) = delete;
  ~EditWitness() override { workspace_.witness = nullptr; }

  void attend(std::span<const tools::FileChange> changes, const std::function<void()>& make) override;
  // Names the edits that went to an editor, and not to the disk.
  void note_unsaved(const ToolResult& result);

 private:
  void add_folders(const fs::path& folder, std::vector<Move>& moves) const;
  std::vector<std::int64_t> enter(std::span<const tools::FileChange> changes, std::vector<Move>& moves);

  Store& store_;
  Projects& projects_;
  const Tell& tell_;
  tools::Workspace& workspace_;
  const Owner& owner_;
  const Coverage coverage_;
  std::string warning_;
};

}  // namespace tenon::undo
