// What the tests of schedules and batches share.
#pragma once

#include <ranges>

#include "../soak/soak.hpp"

namespace tenon::test {

using testing::UnorderedElementsAre;

// The line of a request's prompts that starts with "job", which is how these tests name their tasks.
inline std::string job_of(const Request& request) {
  const std::string text = '\n' + request.user_text();
  const std::size_t start = text.find("\njob") + 1;
  return text.substr(start, text.find('\n', start) - start);
}

inline Reply does_the_job(const Request& request) { return says("Did " + job_of(request)); }

inline std::vector<std::string> jobs_asked_of(const ModelServer& model) {
  std::vector<std::string> jobs;
  for (const Request& request : model.requests()) jobs.push_back(job_of(request));
  return jobs;
}

// JSON lines, in the order of their items.
inline json::value results_in(std::string_view lines) {
  json::array results;
  for (const auto line : std::views::split(lines, '\n')) {
    if (!line.empty()) results.push_back(json::parse(std::string_view(line.begin(), line.end())));
  }
  std::ranges::sort(results, {}, [](const json::value& result) { return Peek(result)["item"].integer(); });
  return results;
}

inline std::vector<std::string> column(const Outcome& outcome, std::string_view member) {
  return texts_of(Peek(results_in(outcome.out)), member);
}

inline std::string numbered_jobs(int count) {
  std::string text;
  for (int n = 1; n <= count; ++n) text += fmt::format("job {}\n", n);
  return text;
}

inline Outcome in_shell(const std::string& script, const Shell& shell) {
  Process process({"/bin/sh", "-c", script}, shell);
  process.close_input();
  return process.finish();
}

inline void commit_all(const Sandbox& box) {
  ASSERT_THAT(in_shell("git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first",
                       box.shell),
              ExitsWith(0));
}

}  // namespace tenon::test
