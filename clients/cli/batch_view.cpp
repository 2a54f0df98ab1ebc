#include "clients/cli/batch_view.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "protocol/types/environment.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

std::string clock_time(double seconds) {
  const auto whole = static_cast<std::int64_t>(seconds);
  return whole < 3'600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                       : fmt::format("{}:{:02}:{:02}", whole / 3'600, whole / 60 % 60, whole % 60);
}

}  // namespace

BatchView::BatchView() : has_bar_(::isatty(STDERR_FILENO) != 0 && variable(current_environment(), "TERM") != "dumb") {}

void BatchView::show(const method::BatchProgress& progress) {
  tally_ = progress.tally;
  if (progress.notice) say(styled(Style::yellow, *progress.notice));
  const Peek result(progress.result);
  if (!result) return;
  if (::isatty(STDOUT_FILENO) != 0) erase_bar();
  print_json(progress.result);
  if (refusal_.empty()) refusal_ = result["refused"][0].text();
  if (const std::string_view stop = result["stop"].text(); stop != "end") {
    const std::string why =
        result["error"] ? summary(result["error"].text(), 300) : fmt::format("stopped by: {}", stop);
    say(styled(Style::red, fmt::format("Line {}: {}", result["line"].integer(), why)));
  }
}

void BatchView::say(std::string_view line) {
  erase_bar();
  print_error(fmt::format("{}\n", line));
}

void BatchView::erase_bar() {
  if (std::exchange(drawn_, std::nullopt)) print_error("\r\x1B[K");
}

double BatchView::seconds() const { return std::chrono::duration<double>(Clock::now() - began_).count(); }

std::string BatchView::figures() const {
  std::string text;
  if (tally_.failed > 0) text += fmt::format(", {} failed", tally_.failed);
  if (tally_.usage.cost > 0) text += fmt::format(", ${:.2f}", tally_.usage.cost);
  return fmt::format("{}, {}", text, clock_time(seconds()));
}

void BatchView::refresh() {
  if (!has_bar_ || tally_.total == 0 || (drawn_ && Clock::now() - *drawn_ < std::chrono::milliseconds(100))) return;
  const std::int64_t columns = terminal_size(STDERR_FILENO).value_or(TerminalSize{}).columns;
  std::string words = fmt::format(" {}/{}{}", tally_.done, tally_.total, figures());
  if (const std::int64_t worked = tally_.done - tally_.earlier; worked > 0)
    words += fmt::format(", about {} left", clock_time(seconds() * (tally_.total - tally_.done) / worked));
  words = head(words, columns - 1);
  const std::int64_t width = std::clamp<std::int64_t>(columns - 1 - std::ssize(words), 0, 30);
  std::string bar;
  for (std::int64_t cell = 0; cell < width; ++cell) bar += cell < width * tally_.done / tally_.total ? "█" : "░";
  print_error(fmt::format("\r{}{}\x1B[K", bar, words));
  drawn_ = Clock::now();
}

void BatchView::sum_up() {
  if (tally_.refused > 0) {
    say(styled(Style::yellow,
               fmt::format("Calls were refused in {} of the items. The first: {}", tally_.refused, refusal_)));
  }
  const std::string earlier = tally_.earlier > 0 ? fmt::format(" ({} in an earlier run)", tally_.earlier) : "";
  say(fmt::format("{} of {} done{}{}, {} tokens in and {} out", tally_.done - tally_.failed, tally_.total, earlier,
                  figures(), tally_.usage.input, tally_.usage.output));
}

}  // namespace tenon::cli
