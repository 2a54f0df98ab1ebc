#include "daemon/undo/apply.hpp"

#include <algorithm>
#include <ranges>

#include <fcntl.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "tools/workspace/commit.hpp"
#include "tools/workspace/draft.hpp"

namespace tenon::undo {
namespace {

void check(int status, const fs::path& path) {
  if (status != 0) throw_errno("cannot change " + path.string());
}

// Without the advice that a commit's errors give the model.
std::string cause_of(const Error& error) {
  const std::string_view text = error.what();
  return std::string(text.substr(0, std::min(text.find('\n'), text.find(". Read it"))));
}

void set_mode(const fs::path& path, mode_t mode) {
  if (look(path, -1).version.mode != mode) check(::chmod(path.c_str(), mode & ALLPERMS), path);
}

bool must_go_first(const Move& move) {
  return move.from.exists() && (move.from.type() != move.to.type() || S_ISLNK(move.from.mode));
}

void remove(const Move& move) {
  if (move.from.is_folder()) return check(::rmdir(move.path.c_str()), move.path);
  if (!look_directly(move.path).version.same_content(move.from)) throw Error(move.path.string() + " has just changed");
  check(::unlink(move.path.c_str()), move.path);
}

void put(const Contents& contents, const Move& move) {
  const bool replaces = move.from.exists() && !must_go_first(move);
  if (move.to.is_folder()) return replaces ? void() : check(::mkdir(move.path.c_str(), S_IRWXU), move.path);
  std::string bytes = contents.of(move.to, move.path.native());
  if (S_ISLNK(move.to.mode)) return check(::symlink(bytes.c_str(), move.path.c_str()), move.path);
  // It may have been written under another of its names.
  if (!replaces || !look(move.path, largest_file).version.same_content(move.to)) {
    tools::FileChange change{move.path, std::nullopt, std::move(bytes), move.to.mode & ALLPERMS};
    if (replaces) {
      change.before = contents.of(move.from, move.path.native());
      set_mode(move.path, move.from.mode | S_IWUSR);
    }
    tools::commit({&change, 1}, 077);
  }
  set_mode(move.path, move.to.mode);
}

// Gives a name a file of its own, so that what is done to it leaves the file's other names alone.
void part(const Move& move) {
  const Found found = look_directly(move.path);
  struct stat status{};
  check(::lstat(move.path.c_str(), &status), move.path);
  const auto draft = tools::Draft::make(move.path, found.bytes, status.st_mode & ALLPERMS, &status);
  if (!found.version.same_content(move.from)) throw Error(move.path.string() + " has just changed");
  if (!draft || !draft->publish()) throw Error(move.path.string() + " cannot be parted from its other hard links");
}

void carry_out(Store& store, const std::vector<Move>& moves) {
  const Contents contents(store);
  std::vector<const Move*> shared;
  for (const Move& move : moves) {
    const std::int64_t sharing = move.from.is_file() && move.to.is_file() ? look(move.path, -1).sharing : 0;
    if (sharing != 0 && sharing != move.sharing) shared.push_back(&move);
  }
  for (const Move& move : moves) {
    if (move.from.is_folder()) set_mode(move.path, move.from.mode | S_IRWXU);
  }
  for (const Move* move : shared) part(*move);
  for (const Move& move : moves | std::views::reverse) {
    if (must_go_first(move)) remove(move);
  }
  for (const Move& move : moves) {
    if (move.to.exists()) put(contents, move);
  }
  for (const Move& move : moves | std::views::reverse) {
    if (move.to.is_folder()) set_mode(move.path, move.to.mode);
  }
}

// A folder that was made stays if the user has put something in it.
bool would_be_empty(const fs::path& folder, const std::map<fs::path, Move>& back) {
  std::error_code error;
  for (fs::directory_iterator each(folder, error), end; each != end; each.increment(error)) {
    const auto move = back.find(each->path());
    if (move == back.end() || move->second.to.exists()) return false;
  }
  return true;
}

}  // namespace

void apply(Store& store, const std::vector<Move>& moves, const std::function<void()>& conclude) {
  if (!Fd(::open(store.marker().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600))) check(-1, store.marker());
  store.transaction([&] {
    for (const auto& [path, from, to, sharing] : moves) {
      store.open()->run("INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?)", path.native(), from.mode, from.hash, to.mode,
                        to.hash, sharing);
    }
  });
  try {
    store.wipe_journal();  // So that not even a power cut loses what is about to be replaced.
    carry_out(store, moves);
    store.transaction([&] {
      conclude();
      store.open()->run("DELETE FROM moves");
    });
  } catch (const Error& error) {
    roll_back(store);
    throw Error(cause_of(error) + ". Nothing was changed.");
  }
  ::unlink(store.marker().c_str());
}

void roll_back(Store& store) {
  if (::access(store.marker().c_str(), F_OK) != 0) return;
  std::vector<Move> begun;
  {
    const Store::Access database = store.open();
    for (auto rows = database->query("SELECT * FROM moves ORDER BY rowid DESC"); rows.next();) {
      begun.push_back({rows.text(0), version_at(rows, 1), version_at(rows, 3), rows.integer(5)});
    }
  }
  std::map<fs::path, Move> back;
  for (const auto& [path, from, to, sharing] : begun) {
    tools::Draft::remove_abandoned(path);
    const Version now = look_directly(path).version;
    const bool is_ours = !now.exists() || now.same_content(to) || now.same_content(from);
    if (now != from && is_ours && (!now.is_folder() || from.is_folder() || would_be_empty(path, back))) {
      back[path] = {path, now, from, sharing};
    }
  }
  std::vector<Move> moves;
  moves.reserve(back.size());
  for (const auto& [path, move] : back) moves.push_back(move);
  try {
    carry_out(store, moves);
  } catch (const Error& error) {
    throw Error("an undo was cut short, and cannot be rolled back: " + cause_of(error) + ". Mend that, and try again.");
  }
  store.open()->run("DELETE FROM moves");
  ::unlink(store.marker().c_str());
}

}  // namespace tenon::undo
