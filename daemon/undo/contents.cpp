#include "daemon/undo/contents.hpp"

#include <fmt/format.h>

#include "daemon/undo/merge.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::undo {
namespace {

std::string what_happened(const Version& left, const Version& now) {
  if (!now.known()) return "it cannot be saved first, so move it away: " + reason_for(now.gap);
  if (!left.known()) return "no copy was made of what the turn left there, so later edits cannot be told from that";
  if (!now.exists()) return "it has been deleted since";
  if (!left.exists()) return "something else has taken its place";
  return left.type() == now.type() ? "it has been changed since" : "it has been replaced since";
}

}  // namespace

std::string Contents::of(const Version& version, std::string_view path) const {
  if (version.hash.empty()) return "";
  if (const auto found = unstored_.find(version.hash); found != unstored_.end()) return found->second;
  if (std::optional<std::string> bytes = store_.get(version.hash)) return std::move(*bytes);
  throw Error(
      fmt::format("the saved copy of {} is lost or damaged, so nothing was changed. Other files can still be "
                  "undone one by one.",
                  path));
}

Version Contents::found_at(const fs::path& path) {
  Found found = look_directly(path);
  if (!found.version.hash.empty() && !store_.get(found.version.hash)) {
    unstored_[found.version.hash] = std::move(found.bytes);
  }
  return found.version;
}

Version Contents::made(mode_t mode, std::string bytes) {
  Version version{mode, fingerprint(bytes)};
  unstored_[version.hash] = std::move(bytes);
  return version;
}

void Contents::save(const Version& version) {
  if (const auto unstored = unstored_.extract(version.hash)) {
    store_.open()->run("DELETE FROM blobs WHERE hash = ?", version.hash);  // It may be damaged.
    store_.put(version.hash, unstored.mapped());
  }
}

Contents::Reverted Contents::reverted(const Change& change, const Version& now, bool overwrite) {
  const Version &from = change.after, &to = change.before;
  if (change.idle || now == to) return {now};
  if (from.known() ? now == from : !now.exists()) return {to};
  Reverted conflict{overwrite && now.known() ? to : now, what_happened(from, now)};

  if (from.type() != to.type() || now.type() != from.type() || !now.known() || !from.known()) {
    if (now.same_content(to)) return {now};
    return now.same_content(from) ? Reverted{to} : conflict;
  }
  Reverted result{now};
  if (now.hash == from.hash) {
    result.version.hash = to.hash;
  } else if (from.hash != to.hash && now.hash != to.hash) {
    auto merged = now.is_file() ? merge(of(from, change.path), of(now, change.path), of(to, change.path), overwrite)
                                : std::nullopt;
    if (!merged) return conflict;
    result.version = made(now.mode, std::move(merged->bytes));
    if (const auto line = merged->conflict) result.conflict = fmt::format("line {} has been changed since", *line);
  }
  const mode_t flipped = from.mode ^ to.mode;  // Each bit is merged by itself.
  result.version.mode = (now.mode & ~flipped) | (to.mode & flipped);
  return result;
}

}  // namespace tenon::undo
