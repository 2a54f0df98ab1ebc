// What every end-to-end test uses.
#pragma once

#include <boost/json.hpp>
#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tests/support/harness/sandbox.hpp"
#include "tests/support/harness/witness.hpp"

namespace tenon::test {

using testing::AllOf, testing::AnyOf, testing::Contains, testing::ContainsRegex, testing::Each, testing::ElementsAre,
    testing::HasSubstr, testing::IsEmpty, testing::Not, testing::SizeIs, testing::StartsWith;

// Suites that run once for each wire format, or each version of ACP.
using EachFormat = testing::TestWithParam<Format>;
using EachVersion = testing::TestWithParam<int>;

inline const auto all_formats = testing::Values(Format::anthropic, Format::chat, Format::responses, Format::gemini);
inline const auto both_versions = testing::Values(1, 2);

inline void PrintTo(Format format, std::ostream* out) { *out << lowercase(vendor_of(format).prefix); }

inline Reply reads(std::string_view path) { return calls("read", {{"path", path}}); }

inline Reply writes(std::string_view path, std::string_view content) {
  return calls("write", {{"path", path}, {"content", content}});
}

inline Reply edits(std::string_view path, std::string_view old_text, std::string_view new_text) {
  return calls("edit", {{"path", path}, {"old_string", old_text}, {"new_string", new_text}});
}

// A script that says the same to every request.
inline Script always(Reply reply) {
  return [reply = std::move(reply)](const Request&) { return reply; };
}

// For a failure that is to be tried again.
inline const Headers at_once{{"retry-after-ms", "1"}};

inline std::string notices(const Client& client) {
  std::string all;
  for (const Peek notice : client.updates("notice")) all.append(notice["title"].text()) += '\n';
  return all;
}

// Each request's prompt must start with the whole of the one before.
inline void expect_prompt_only_grew(const ModelServer& model) {
  const std::vector<Request> requests = model.requests();
  ASSERT_GE(requests.size(), 2U);
  for (std::size_t i = 1; i < requests.size(); ++i)
    EXPECT_TRUE(requests[i].extends(requests[i - 1])) << "request " << i;
}

// The files under `folder` that hold `text`.
inline std::vector<fs::path> files_holding(const Scratch& folder, std::string_view text) {
  std::vector<fs::path> found;
  for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
    if (entry.is_regular_file() && folder.read(entry).find(text) != std::string::npos) found.push_back(entry);
  }
  return found;
}

}  // namespace tenon::test
