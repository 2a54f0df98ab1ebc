#include "tools/workspace/ignore_rules.hpp"

namespace tenon::tools {

IgnoreRules::IgnoreRules(const std::string& top, const UserFolders& user)
    : repository_(std::make_shared<Repository>(top, user)) {}

IgnoreRules IgnoreRules::above(const std::string& root, const UserFolders& user) {
  std::string folder = root;
  while (!Repository::is_at(folder)) {
    if (folder.size() == 1) return {root, user};
    folder.resize(folder.rfind('/', folder.size() - 2) + 1);
  }
  IgnoreRules rules(folder, user);
  while (folder != root) {
    rules = rules.with(folder, rules.repository_->read_rules(folder + ".gitignore"));
    folder = root.substr(0, root.find('/', folder.size()));
    if (rules.match(folder, true)) return {root, user};
    folder += '/';
  }
  return rules;
}

IgnoreRules IgnoreRules::with(const std::string& folder, std::string_view gitignore) const {
  IgnoreRules inner = *this;
  Layer layer{innermost_, folder.size()};
  layer.patterns.add(gitignore);
  if (!layer.patterns.empty()) inner.innermost_ = std::make_shared<const Layer>(std::move(layer));
  return inner;
}

IgnoreRules IgnoreRules::matching_all() const {
  IgnoreRules inner = *this;
  inner.match_all_ = true;
  return inner;
}

bool IgnoreRules::match(std::string_view path, bool is_folder) const {
  if (match_all_) return true;
  for (const Layer* layer = innermost_.get(); layer != nullptr; layer = layer->outer.get()) {
    if (const auto verdict = layer->patterns.verdict(path.substr(layer->folder_length), is_folder)) return *verdict;
  }
  return repository_->patterns().verdict(path.substr(repository_->top().size()), is_folder).value_or(false);
}

}  // namespace tenon::tools
