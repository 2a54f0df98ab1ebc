// The session's changes, one hunk at a time, to keep or to undo.
#include <algorithm>

#include <fmt/format.h>

#include "clients/tui/layout/diff.hpp"
#include "clients/tui/menus/menus.hpp"
#include "protocol/types/undo_methods.hpp"

namespace tenon::tui {
namespace {

class Review : public Panel {
 public:
  explicit Review(Session& session) : session_(session) { load(); }

  bool fills_screen() const override { return true; }

  void load() {
    method::ReviewChanges request;
    request.sessionId = session_.id;
    changes_ = session_.link.client().call(request);
    steps_.clear();
    for (const method::ChangedFile& file : changes_.files) {
      if (file.hunks.empty()) steps_.push_back({&file});
      for (const method::ChangedHunk& hunk : file.hunks) steps_.push_back({&file, &hunk});
    }
    at_ = std::clamp(at_, 0, std::max(static_cast<int>(steps_.size()) - 1, 0));
    closed = steps_.empty();
  }

  Frame view(Size size) override {
    if (steps_.empty()) return {{hint_line("Nothing is left to review.")}};
    const auto [file, hunk] = steps_[at_];
    const ShownDiff diff = show_diff(hunk != nullptr ? hunk->text : "", file->path, 5'000);
    Line title = title_line(" ")
                     .add(method::name_in(changes_.cwd, file->path), {Ink::accent, bold}, file_link(file->path))
                     .add(tally(diff));
    if (!file->oldMode || !file->newMode) title.add(file->oldMode ? " deleted" : " new", {Ink::dim});
    Frame frame{{spread(title, hint_line(fmt::format("{} of {}", at_ + 1, steps_.size())), size.columns - 1), Line()}};
    Lines body;
    for (const auto& remark : {file->hidden, file->uncertain, file->conflict, std::optional(problem_)})
      append(body, lines_of(remark.value_or(""), {Ink::warning}, " "));
    append(body, diff.lines);
    body = wrap(body, size.columns);
    height_ = std::max(size.rows - 3, 1);
    top_ = std::clamp(top_, 0, std::max(static_cast<int>(body.size()) - height_, 0));
    frame.rows.insert(frame.rows.end(), body.begin() + top_, body.end());
    frame.rows.resize(height_ + 2);
    frame.rows.push_back(hint_line(" y keep · n undo · Y N whole file · a keep all · ←→ hunks · ↑↓ scroll · esc"));
    frame.rows.front().fill = frame.rows.back().fill = Paper::band;
    return frame;
  }

  void press(const Key& key) override {
    closed = dismisses(key) || key.is("q") || steps_.empty();
    if (closed) return;
    if (key.is("up", "k", "pageup")) top_ -= key.is("pageup") ? height_ : 1;
    if (key.is("down", "j", "pagedown")) top_ += key.is("pagedown") ? height_ : 1;
    if (!key.is("left", "right", "h", "l", " ", "y", "n", "Y", "N", "a")) return;
    top_ = 0;
    problem_.clear();
    const int count = static_cast<int>(steps_.size());
    if (key.is("left", "right", "h", "l", " ")) {
      at_ = (at_ + (key.is("left", "h") ? count - 1 : 1)) % count;
      return;
    }
    try {
      settle(key);
    } catch (const rpc::RpcError& error) {
      problem_ = error.what();
    }
    load();
  }

 private:
  struct Step {
    const method::ChangedFile* file = nullptr;
    const method::ChangedHunk* hunk = nullptr;
  };

  void settle(const Key& key) {
    const auto [file, hunk] = steps_[at_];
    method::ChangeSelection chosen{.sessionId = session_.id,
                                   .ids = {hunk != nullptr && key.is("y", "n") ? hunk->id : file->id}};
    if (key.is("a")) {
      chosen.ids.clear();
      for (const method::ChangedFile& each : changes_.files) chosen.ids.push_back(each.id);
    }
    if (!key.is("n", "N")) return static_cast<void>(session_.link.client().call(method::KeepChanges{chosen}));
    method::UndoChanges undo{{chosen}};
    undo.uncertain = method::IfUncertain::include;  // The user has just seen it, and the warning.
    const method::Revert::Result result = session_.link.client().call(undo);
    if (result.stopped) problem_ = method::obstacles_text(result);
    if (result.applied) session_.transcript.note(method::outcome_text(result, false), Ink::dim);
  }

  Session& session_;
  method::ReviewChanges::Result changes_;
  std::vector<Step> steps_;
  int at_ = 0, top_ = 0, height_ = 1;
  std::string problem_;
};

}  // namespace

void review(App& app) {
  if (app.show<Review>(app.session)->closed) app.flash("there are no changes to review");
}

}  // namespace tenon::tui
