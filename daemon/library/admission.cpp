#include "daemon/library/admission.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "providers/formats/decoding.hpp"
#include "tools/images/media.hpp"

namespace tenon::library {
namespace {

constexpr std::int64_t most_tokens = std::int64_t{1} << 36;
constexpr std::int64_t year_3000 = 32'503'680'000'000'000;
constexpr int most_branches = 1'000'000;
constexpr std::size_t most_calls = providers::max_blocks;  // Of one reply.

void require(bool holds, const char* otherwise) {
  if (!holds) throw BadInput(otherwise);
}

void check(const Usage& usage) {
  for (const std::int64_t count : {usage.input, usage.cached, usage.cache_write, usage.output, usage.unpriced}) {
    require(count >= 0 && count < most_tokens, "its token counts are impossible");
  }
  require(usage.cost >= 0 && usage.cost < most_tokens, "its cost is impossible");
}

void check_time(std::int64_t time) { require(time >= 0 && time < year_3000, "its time is impossible"); }

class Admission {
 public:
  explicit Admission(const std::vector<Setting>& settings) {
    for (const Setting& setting : settings) kept_.push_back({std::ssize(kept_) + 1, storage::now(), false, setting});
    points_.push_back({.kept = std::ssize(kept_)});
  }

  void add(Record record) {
    require(record.seq == std::ssize(points_),
            "its seq is not the next number, so entries are missing or out of order");
    check_time(record.time);
    here_ = points_.back();
    if (std::visit([this](auto& entry) { return this->take(entry); }, record.entry)) {
      record.seq = here_.kept = std::ssize(kept_) + 1;
      record.starred = record.starred && std::holds_alternative<AssistantMessage>(record.entry);
      kept_.push_back(std::move(record));
    }
    points_.push_back(here_);
  }

  std::vector<Record> finish() {
    require(std::ranges::any_of(points_, &Point::prompted), "it holds no message");
    return std::move(kept_);
  }

 private:
  // The state of the line that ends at an entry of the file.
  struct Point {
    Seq kept = 0;    // The new number of the line's last entry that was kept.
    Seq since = 0;   // The line runs unbroken from this entry,
    Seq forked = 0;  // whose parent is this one.
    bool prompted = false;
    Seq reply = 0;             // The new number of the last reply,
    std::size_t answered = 0;  // and how many of its calls have a result.
    std::size_t made = 0;

    bool waits() const { return answered < made; }
  };

  // Each returns whether the entry is kept.
  bool take(UserMessage& message) {
    require_no_open_call();
    require(!message.id.empty(), "it has no id");
    tools::admit_media_in(message.content);
    const auto is_media = [](const Content& part) { return std::holds_alternative<Media>(part); };
    require(!trim(text_of(message.content)).empty() || std::ranges::any_of(message.content, is_media), "it is empty");
    message.idempotency_key.reset();
    return here_.prompted = true;
  }

  bool take(AssistantMessage& reply) {
    require_no_open_call();
    require(here_.prompted, "it answers no message");
    require(!reply.id.empty(), "it has no id");
    require(reply.calls.size() <= most_calls, "it has too many calls");
    check(reply.usage);
    check_time(reply.time);
    reply.native.clear();
    if (reply.stop == Stop::cancelled || reply.stop == Stop::error) return true;  // No model is sent it.
    for (const ToolCall& call : reply.calls) {
      std::vector<Seq>& uses = calls_[call.id];
      require(!call.id.empty() && std::ranges::none_of(uses, [this](Seq use) { return is_on_line(use); }),
              "a call's id is empty, or was used before");
      uses.push_back(std::ssize(points_));
      require(parse_json(call.arguments).is_object(), "a call's arguments are no JSON object");
    }
    here_.reply = std::ssize(kept_) + 1;
    here_.answered = 0;
    here_.made = reply.calls.size();
    return true;
  }

  bool take(ToolResult& result) {
    require(here_.waits() &&
                std::get<AssistantMessage>(kept_[here_.reply - 1].entry).calls[here_.answered].id == result.call,
            "it is not the result of the next call");
    require(result.status != ToolStatus::pending && result.status != ToolStatus::in_progress, "it is unfinished");
    ++here_.answered;
    tools::admit_media_in(result.content);
    result.seen.clear();
    return true;
  }

  bool take(TurnEnd& end) {
    require_no_open_call();
    check(end.usage);
    if (end.output) parse_json(*end.output);
    return true;
  }

  bool take(Compaction& compaction) {
    require_no_open_call();
    require(here_.prompted && !trim(compaction.hand_over).empty(), "it sums up nothing");
    const Seq from = compaction.keep_from;
    require(from >= 1 && from <= std::ssize(points_) + 1, "what it keeps is not in the file");
    const Seq before = std::min(from, std::ssize(points_)) - 1;
    require(!points_[before].waits(), "it parts a result from its call");
    compaction.keep_from = points_[before].kept + 1;
    return true;
  }

  bool take(Branch& branch) {
    require_no_open_call();
    require(branch.id > 0 && branch.id < most_branches, "its id is impossible");
    require(branch.from >= 0 && branch.from < std::ssize(points_), "it does not start at an earlier entry");
    here_ = points_[branch.from];
    require_no_open_call();
    here_.since = std::ssize(points_);
    here_.forked = std::exchange(branch.from, here_.kept);
    return true;
  }

  static bool take(BranchLabel& label) {
    require(label.id > 0 && label.id < most_branches, "its id is impossible");
    return true;
  }

  template <class Other>
  static bool take(Other& /*entry*/) {
    return std::is_same_v<Other, TodoList> || std::is_same_v<Other, Omission>;
  }

  void require_no_open_call() const { require(!here_.waits(), "a call before it has no result"); }

  bool is_on_line(Seq seq) const {
    Seq tip = std::ssize(points_);
    for (Point point = here_; seq < point.since; point = points_[tip]) tip = point.forked;
    return seq <= tip;
  }

  std::vector<Record> kept_;
  std::vector<Point> points_;  // By the file's numbers, from 0.
  Point here_;
  std::map<std::string, std::vector<Seq>> calls_;  // The entries that use each id.
};

}  // namespace

std::vector<Record> admitted(std::vector<Record> records, const std::vector<Setting>& settings) {
  Admission admission(settings);
  for (std::size_t n = 0; n < records.size(); ++n) {
    try {
      admission.add(std::move(records[n]));
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("entry {}: {}", n + 1, error.what()));
    }
  }
  return admission.finish();
}

}  // namespace tenon::library
