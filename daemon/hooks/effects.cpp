#include "daemon/hooks/effects.hpp"

#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/quiet_host.hpp"
#include "tools/toolbox.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::hooks {
namespace {

// Nothing has been approved yet, so every file that can be read may come to be changed.
class ForeseeingHost : public tools::QuietHost {
 public:
  explicit ForeseeingHost(const tools::Host& real) : real_(real) {}

  bool may_read(const fs::path& file) const override { return real_.may_read(file); }
  std::string reading_rules() const override { return real_.reading_rules(); }
  std::vector<std::string> hidden_keys() const override { return real_.hidden_keys(); }

 private:
  const tools::Host& real_;
};

Form writing(std::string_view path, std::string_view content) {
  return {"Write", {{"file_path", path}, {"content", content}}, true};
}

}  // namespace

std::string lines_marked(char mark, const FileDiff& diff) {
  std::string text;
  for (const std::string_view line : tools::split_lines(diff.hunks)) {
    if (line.starts_with(mark)) text += line.substr(1);
  }
  return text;
}

bool has_effects(const tools::Call& prepared) {
  return prepared.intent.kind == ToolKind::edit && !is_one_of(prepared.tool, "write edit apply_patch");
}

std::vector<Form> effects_foreseen(const ToolCall& call, const tools::Context& context) {
  const tools::Call trial = tools::prepare(call);  // A call remembers its preview as what the user was shown.
  if (trial.preview) {
    ForeseeingHost host(context.host);
    tools::Context unseen{context.workspace, context.runner, host, context.stop, context.output_limit};
    return effects_in(trial.preview(unseen));
  }
  std::vector<Form> forms;
  forms.reserve(trial.intent.paths.size());
  for (const std::string& path : trial.intent.paths)
    forms.push_back(writing(to_utf8(context.workspace.resolve(path)), ""));
  return forms;
}

std::vector<Form> effects_in(const std::vector<FileDiff>& diffs) {
  std::vector<Form> forms;
  forms.reserve(diffs.size());
  for (const FileDiff& diff : diffs) {
    const json::object edit{
        {"file_path", diff.path}, {"old_string", lines_marked('-', diff)}, {"new_string", lines_marked('+', diff)}};
    forms.push_back(diff.old_text ? Form{"Edit", edit, true} : writing(diff.path, diff.new_text));
  }
  return forms;
}

}  // namespace tenon::hooks
