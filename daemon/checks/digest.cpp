#include "daemon/checks/digest.hpp"

#include <algorithm>
#include <deque>
#include <vector>

#include <fmt/format.h>
#include <re2/re2.h>

#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::checks {
namespace {

constexpr std::size_t closing_lines = 3;  // They sum up, or say what was running when time was up.
constexpr std::size_t lines_of_a_pass = 10;
constexpr std::size_t longest_line = 600;

// Each is removed wherever it starts a line, in this order. Only what is known goes, so an unknown runner loses
// nothing.
constexpr std::string_view noise[] = {
    // Tests that passed, with what they printed.
    R"(\[ RUN +\] .*\n(?:\n|[^\[\n].*\n)*\[ +(?:OK|SKIPPED) +\] .*\n)",
    R"((?:=== RUN .*\n(?:    .*\n)*)+--- (?:PASS|SKIP): .*\n)",
    R"((?: *# Subtest: .*\n)? *ok \d+\b.*\n(?: +---\n(?: +\w+: .*\n)* +\.\.\.\n)?)",
    // Warnings, which failed nothing.
    R"(=+ warnings summary =+\n(?:\n|[^=\n].*\n)*)",
    R"(warning: .*\n +--> .*\n(?:.+\n)*\n)",
    // Frames in libraries and runtimes.
    R"( +\d+: .*\n +at /rustc/.*\n)",
    R"((?:created by )?\S+.*\n\t\S*/src/(?:testing|runtime)/\w+\.go:\d+.*\n)",
    R"(  File "\S*/(?:site-packages|dist-packages|lib/python3[.\d]*)/.*\n(?:    .*\n)*)",
    R"(\S*/(?:site-packages|dist-packages|lib/python3[.\d]*)/\S+:\d+: in .*\n(?:    .*\n)*)",
    R"([ \t]+(?:at |❯ )?(?:[^(\n]*\()?(?:node:[\w/]+|\S*node_modules/\S+):\d+:\d+\)?(?: \{)?\n)",
    R"(\tat (?:org\.junit|junit|org\.apache\.maven|org\.gradle|java\.base/|jdk\.internal|sun\.reflect).*\n)",
    // Single lines: a test that passed, then progress.
    (R"((?:\S+::.* (?:PASSED|SKIPPED|XFAIL)\b.*|(?:\S+ )?[.sxFE]+ +\[ *\d+%\]|test.* \.\.\. (?:ok|ignored.*|skipped .*))"
     R"(| *(?:✔|✓|√) .*| *PASS +\S.*| *--- (?:PASS|SKIP): .*|(?:ok|\?) +\t.*| *\d+/\d+ Test +#\d+: .* Passed +[\d.]+ sec)\n)"),
    (R"((?:=== (?:RUN|PAUSE) .*| *Start +\d+: .*| *# Subtest: .*| +(?:---|\.\.\.|duration_ms: .*)| *1\.\.\d+|TAP version \d+)"
     R"(|\[-{10}\].*|\[ *\d+%\] (?:Building|Linking|Built) .*|\[\d+/\d+\] (?:Building|Linking) .*)"
     R"(|-- (?:The \w+ compiler|Detecting|Check for|Configuring done|Generating done|Build files|Found|Looking|Performing).*)"
     R"(| +(?:Compiling|Checking|Download(?:ing|ed)|Fresh) \S+ v\d.*|go: downloading .*|warning: .* generated \d+ warn.*)"
     R"(|g?make\[\d+\]: (?:Entering|Leaving) .*)"
     R"(|\[INFO\] (?:|-.*|(?:Download\w+ from|Scanning for|Compiling \d+|Copying \d+|skip non|Tests run:.* Time) .*))"
     R"(|(?:platform \w+ -- |rootdir: |configfile: |plugins: ).*)\n)"),
};

struct Patterns {
  Patterns() {
    for (const std::string_view each : noise) noises.emplace_back(fmt::format("(?m)^(?:{})", each));
  }

  std::deque<RE2> noises;
  RE2 failure{R"((?i)\b(?:fail(?:ed|ure|ures)?|\w*error|\w*exception|panic(?:ked)?|fatal|assert\w*|not ok)\b|✖|✕|×|●)"};
};

// A line that is said again and again is said once.
std::vector<std::string> lines_of(std::string_view text) {
  const std::vector<std::string_view> all = tools::split_lines(text);
  std::vector<std::string> lines;
  for (auto line = all.begin(), end = line; line != all.end(); line = end) {
    end = std::find_if(line, all.end(), [&](std::string_view each) { return each != *line; });
    if (trim(*line).empty()) {
      if (!lines.empty() && lines.back() != "\n") lines.emplace_back("\n");
      continue;
    }
    std::string shown(*line);
    if (shown.size() > longest_line)
      shown = fmt::format("{} […] {}", first_words(*line, longest_line * 2 / 3), final_words(*line, longest_line / 3));
    const auto count = end - line;
    lines.insert(lines.end(), count > 3 ? 1 : count, shown);
    if (count > 3) lines.push_back(fmt::format("[That line comes {} times]\n", count));
  }
  return lines;
}

// The end, then the first failures with what follows them, then the start.
std::string within(const std::vector<std::string>& lines, std::size_t limit, const RE2& failure) {
  std::vector<bool> kept(lines.size());
  std::size_t size = 0;
  const auto keep = [&](std::size_t n) {
    if (!kept[n]) size += lines[n].size();
    kept[n] = true;
  };
  for (std::size_t n = lines.size(); n > 0 && size < limit / 4; --n) keep(n - 1);
  for (std::size_t n = 0; n < lines.size() && size < limit; ++n) {
    if (!RE2::PartialMatch(lines[n], failure)) continue;
    for (std::size_t near = n - std::min<std::size_t>(n, 2); near < std::min(n + 10, lines.size()) && size < limit;
         ++near)
      keep(near);
    size += 30;
  }
  for (std::size_t n = 0; n < lines.size() && size < limit / 2; ++n) keep(n);
  std::string text;
  for (std::size_t n = 0, skipped = 0; n < lines.size(); ++n) {
    if (!kept[n]) {
      ++skipped;
      continue;
    }
    if (skipped > 0) text += fmt::format("[{} lines left out]\n", std::exchange(skipped, 0));
    text += lines[n];
  }
  return text;
}

}  // namespace

std::string digest(std::string_view output, bool failed, std::size_t limit) {
  static const Patterns patterns;
  std::size_t closing = output.size();
  for (std::size_t n = 0; n < closing_lines && closing > 1; ++n) closing = output.rfind('\n', closing - 2) + 1;
  std::string text(output.substr(0, closing));
  for (const RE2& pattern : patterns.noises) RE2::GlobalReplace(&text, pattern, "");

  std::vector<std::string> lines = lines_of(text.append(output.substr(closing)));
  if (!failed && lines.size() > lines_of_a_pass) lines.erase(lines.begin(), lines.end() - lines_of_a_pass);
  text.clear();
  for (const std::string& line : lines) text += line;
  return text.size() <= limit ? text : within(lines, limit, patterns.failure);
}

}  // namespace tenon::checks
