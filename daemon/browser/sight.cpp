#include "daemon/browser/sight.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/text.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::browser {
namespace {

constexpr std::size_t most_seen = 20;
constexpr std::size_t most_frames = 20;
constexpr int deepest_frame = 4;

std::string frame_in(Step& step, const Element& holder) {
  const World world = step.world_of(holder.frame);
  const json::value object = step.evaluate(world, fmt::format("nodeOf({})", holder.ref));
  const json::value node =
      step.call(world.session, "DOM.describeNode", {{"objectId", Peek(object)["objectId"].text()}});
  return std::string(Peek(node)["node"]["frameId"].text());
}

// Puts a frame's text below the line that has its element.
void nest(std::string& text, int ref, std::string_view inner) {
  std::string indented;
  for (const std::string_view line : tools::split_lines(inner)) indented.append("  ").append(line);
  const std::size_t end = text.find('\n', text.find(fmt::format("[e{} iframe", ref)));
  text.insert(end == npos ? text.size() : end + 1, indented);
}

std::string differences(std::string_view before, std::string_view after) {
  const std::vector<std::string_view> old_lines = tools::split_lines(before), new_lines = tools::split_lines(after);
  std::string text;
  for (const tools::Change& change : tools::diff_lines(old_lines, new_lines)) {
    if (change.new_begin > 0) text += fmt::format("@ after: {}\n", summary(new_lines[change.new_begin - 1], 60));
    for (std::size_t n = change.old_begin; n < change.old_end; ++n)
      text += fmt::format("< {}\n", summary(old_lines[n], 120));
    for (std::size_t n = change.new_begin; n < change.new_end; ++n) text.append("> ").append(new_lines[n]);
  }
  return text;
}

}  // namespace

void Sight::add_frame(Step& step, const std::string& frame, int depth, Snapshot& snapshot, std::string& text) {
  json::value answer;
  try {
    answer = step.run(frame, "snapshot", json::array{next_ref_});
  } catch (const InDialog&) {
    next_ref_ += 10'000;  // It runs after the dialog, and gives references that nobody hears of.
    throw;
  }
  const json::value parsed = parse_json(Peek(answer).text());
  const Peek page(parsed);
  next_ref_ = static_cast<int>(page["next"].integer());
  const std::string address(page["address"].text()), address_print = fingerprint(address);
  text = address.starts_with("chrome-error:") ? "(not loaded)" : page["text"].text();
  if (!text.empty()) text += '\n';
  if (depth == 0) {
    snapshot.title = page["title"].text();
    snapshot.address = address;
  }
  std::vector<Element> holders;
  for (const json::value& each : page["elements"].items()) {
    const auto member = [&](std::string_view name) { return std::string(Peek(each)[name].text()); };
    snapshot.elements.push_back({static_cast<int>(Peek(each)["ref"].integer()), member("role"), member("name"),
                                 member("key"), member("around"), Peek(each)["in_item"].is_true(), address_print,
                                 frame});
    if (snapshot.elements.back().role == "iframe") holders.push_back(snapshot.elements.back());
  }
  for (const Element& holder : holders) {
    std::string inner = "(not read)\n";
    try {
      if (depth < deepest_frame && snapshot.holders.size() < most_frames) {
        const std::string child = frame_in(step, holder);
        snapshot.holders[child] = holder;
        add_frame(step, child, depth + 1, snapshot, inner);
      }
    } catch (const Replaced&) {
      inner = "(loading)\n";
    } catch (const PageError&) {
      continue;  // It has just been removed.
    }
    nest(text, holder.ref, inner);
  }
}

const Snapshot& Sight::look(Step& step) {
  for (int tries = 1;; ++tries) {
    try {
      Snapshot snapshot;
      add_frame(step, step.tab().id, 0, snapshot, snapshot.text);
      return latest_ = std::move(snapshot);
    } catch (const Replaced&) {
      if (tries == 3) throw;
      step.settle();
    }
  }
}

void Sight::remember(const Snapshot& snapshot, std::int64_t reply) {
  if (!seen_.empty() && seen_.front().elements == snapshot.elements) return;
  if (!seen_.empty() && seen_.front().reply == reply && seen_.size() >= most_seen / 2) seen_.pop_front();
  seen_.push_front({reply, snapshot.elements});
  if (seen_.size() > most_seen) seen_.pop_back();
}

Target Sight::locate(Step& step, int ref, std::int64_t reply) {
  const Seen* known = nullptr;
  const Element* wanted = nullptr;
  for (const Seen& each : seen_) {
    const auto found = std::ranges::find(each.elements, ref, &Element::ref);
    if (found == each.elements.end()) continue;
    known = &each;
    wanted = &*found;
    if (each.reply < reply) break;
  }
  if (wanted == nullptr) throw Error(fmt::format("There is no e{} in the latest snapshots, so nothing was done.", ref));

  const std::string main = step.tab().id;
  const bool is_as_seen = wanted->frame == main && std::ranges::count(latest_.elements, *wanted) > 0 &&
                          step.run(main, "isUntouched", json::array{ref}) == true;
  const Snapshot& now = is_as_seen ? latest_ : look(step);
  const std::vector<const Element*> found = std::ranges::count(now.elements, *wanted) > 0
                                                ? std::vector{wanted}
                                                : find_again(*wanted, known->elements, now.elements);
  if (found.size() != 1) {
    std::vector<int> refs;
    for (std::size_t n = 0; n < found.size() && n < 8; ++n) refs.push_back(found[n]->ref);
    throw Error(refs.empty()
                    ? fmt::format("Nothing was done: the page has changed, and has nothing that is surely e{}.", ref)
                    : fmt::format("Nothing was done: the page has changed, and e{} may now be any of e{}.", ref,
                                  fmt::join(refs, ", e")));
  }
  Target target{found[0]->ref, found[0]->frame};
  for (auto holder = now.holders.find(target.frame); holder != now.holders.end();
       holder = now.holders.find(holder->second.frame))
    target.holders.push_back(holder->second);
  return target;
}

Target Sight::locate(Step& step, const std::string& selector) {
  const std::string frame = step.tab().id;
  const json::value ref = step.run(frame, "adopt", json::array{selector, next_ref_++});
  return {static_cast<int>(Peek(ref).integer()), frame};
}

std::string Sight::changes_in(const Snapshot& snapshot, bool whole, std::size_t limit) {
  const std::string before = std::exchange(shown_, snapshot.text);
  if (!whole && before == snapshot.text) return "The page has not changed.\n";
  const std::string changes = whole ? "" : differences(before, snapshot.text);
  if (whole || changes.size() >= std::min(snapshot.text.size(), limit)) return excerpt(snapshot.text, 1, "", limit);
  return "Changes (< gone, > new):\n" + changes;
}

std::string excerpt(std::string_view text, std::size_t first, std::string_view words, std::size_t limit) {
  const std::vector<std::string_view> lines = tools::split_lines(text);
  const std::string wanted = lowercase(words);
  std::string shown;
  for (std::size_t n = std::max<std::size_t>(first, 1); n <= lines.size(); ++n) {
    if (!wanted.empty() && lowercase(lines[n - 1]).find(wanted) == npos) continue;
    if (!shown.empty() && shown.size() + lines[n - 1].size() > limit) {
      return shown +
             fmt::format("[Cut at line {} of {}. The action snapshot goes on with offset, or searches with text.]\n", n,
                         lines.size());
    }
    shown.append(wanted.empty() ? "" : fmt::format("{}: ", n)).append(lines[n - 1]);
  }
  if (!shown.empty()) return shown;
  return lines.empty() ? "The page shows nothing.\n" : fmt::format("None of its {} lines fits.\n", lines.size());
}

}  // namespace tenon::browser
