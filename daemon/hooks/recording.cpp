#include "daemon/hooks/recording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/text.hpp"
#include "tools/files/buffers.hpp"
#include "tools/quiet_host.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::hooks {
namespace {

constexpr std::size_t max_quoted = 8'000;  // Of all differences together.
constexpr std::size_t max_named = 20;

class Changes {
 public:
  Changes(const tools::Workspace& workspace, const std::vector<SeenFile>& just_written) : workspace_(workspace) {
    for (const SeenFile& file : just_written) {
      if (std::string bytes = bytes_of(file.path); fingerprint(bytes) == file.fingerprint)
        written_[file.path] = std::move(bytes);
    }
    for (const SeenFile& file : workspace.seen_files()) {
      if (!written_.contains(file.path)) stamps_[file.path] = tools::Stamp::at(file.path);
    }
  }

  ToolResult since() const {
    ToolResult result;
    std::vector<std::string> unseen;
    std::size_t room = max_quoted;
    for (const auto& [path, before] : written_) {
      const std::string now = bytes_of(path);
      if (now == before) continue;
      const std::string hunks = difference(path, before, now);
      if (hunks.empty() || hunks.size() > room) {
        unseen.push_back(workspace_.display(path));
        continue;
      }
      room -= hunks.size();
      result.seen.push_back({path, fingerprint(now)});
      result.content.emplace_back(
          Text{to_utf8(fmt::format("[A hook then changed {}:\n{}]", workspace_.display(path), hunks))});
    }
    for (const auto& [path, stamp] : stamps_) {
      if (unseen.size() < max_named && !stamp.same_as(tools::Stamp::at(path)) &&
          workspace_.seen_fingerprint(path) != fingerprint(bytes_of(path))) {
        unseen.push_back(workspace_.display(path));
      }
    }
    if (!unseen.empty()) {
      result.content.emplace_back(Text{
          to_utf8(fmt::format("[A hook changed {}. Read again before you edit there.]", fmt::join(unseen, ", ")))});
    }
    return result;
  }

 private:
  std::string bytes_of(const std::string& path) const try {
    return tools::load(workspace_, path).bytes;
  } catch (const Error&) {
    return "";
  }

  std::string difference(const std::string& path, const std::string& before, const std::string& now) const try {
    const tools::TextFile old_file(workspace_, path, before), new_file(workspace_, path, now);
    return tools::make_diff(path, old_file.text(), new_file.text()).hunks;
  } catch (const Error&) {
    return "";
  }

  const tools::Workspace& workspace_;
  std::map<std::string, std::string> written_;
  std::map<std::string, tools::Stamp> stamps_;
};

}  // namespace

ToolResult run_recorded(undo::Checkpoints& checkpoints, const undo::Source& source, const session::Session& session,
                        const std::vector<SeenFile>& just_written, const std::function<void()>& hooks) {
  tools::QuietHost host;
  tools::Context context{session.workspace(), session.runner(), host};
  const auto run = [&](tools::Context& /*context*/) {
    const Changes changes(session.workspace(), just_written);
    hooks();
    tools::buffers().files_changed();
    return changes.since();
  };
  return checkpoints.record(source, {{ToolKind::execute, "Hooks"}, run}, context);
}

}  // namespace tenon::hooks
