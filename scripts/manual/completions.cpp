// Each script finds the command that has been typed, and then offers what that one takes.
#include <fmt/ranges.h>

#include "scripts/manual/manual.hpp"
#include "scripts/manual/syntax.hpp"

namespace tenon::manual {
namespace {

using Kind = Value::Kind;

// All three shells read this alike, as long as the text holds no two backslashes in a row.
std::string quoted(const std::string& text) { return '\'' + replaced(text, "'", R"('\'')") + '\''; }

std::vector<Syntax> with_help() {
  std::vector<Syntax> all = command_line();
  for (Syntax& syntax : all) syntax.options.push_back({{"--help"}, "Say what it takes"});
  return all;
}

std::string bash_offer(const Value& value) {
  if (value.kind == Kind::file) return "compopt -o default";
  if (value.kind == Kind::folder) return "compopt -o dirnames";
  return value.words.empty() ? ":" : fmt::format("words+=({})", fmt::join(value.words, " "));
}

std::string zsh_offer(const Value& value) {
  if (value.kind == Kind::file) return "_files";
  if (value.kind == Kind::folder) return "_files -/";
  return fmt::format("({})", fmt::join(value.words, " "));
}

std::string fish_offer(const Value& value) {
  if (value.kind == Kind::file) return " -F";
  if (value.kind == Kind::folder) return " -a '(__fish_complete_directories)'";
  return value.words.empty() ? "" : fmt::format(" -a '{}'", fmt::join(value.words, " "));
}

Words paths(const std::vector<Syntax>& all) {
  Words quoted_paths;
  for (const Syntax& syntax : all) quoted_paths.push_back(quoted(syntax.path));
  return quoted_paths;
}

}  // namespace

std::string bash_completion() {
  const std::vector<Syntax> all = with_help();
  std::string cases;
  for (const Syntax& syntax : all) {
    const auto add = [&](std::string_view pattern, const std::string& offer) {
      cases += fmt::format("    {}{}) {} ;;\n", quoted(syntax.path + ':'), pattern, offer);
    };
    Value options{.kind = Kind::word};
    for (const Argument& option : syntax.options) {
      for (const std::string& name : option.names) {
        options.words.push_back(name);
        if (!option.value.name.empty()) add(name + ":*", bash_offer(option.value));
      }
    }
    add("*:-*", bash_offer(options));

    Value first = syntax.positionals.empty() ? Value() : syntax.positionals[0].value;
    if (first.kind == Kind::file || first.kind == Kind::folder) add("*", bash_offer(first));
    for (const Subcommand& subcommand : syntax.subcommands) first.words.push_back(subcommand.name);
    if (!first.words.empty()) add(":*", bash_offer(first));
  }
  return fmt::format(R"(# Completes tenon's command line in bash.
_tenon() {{
  local command=tenon previous='' current=$2 word words=()
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $previous$word" in
      {}) command+=" $word" ;;
      *" $previous=") ;; # As in --mode=auto, which is three words.
      *) previous=$word ;;
    esac
  done
  case $command:$previous:$current in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "${{words[*]}}" -- "$current")
}}
complete -F _tenon tenon
)",
                     fmt::join(paths(all), " | "), cases);
}

std::string zsh_completion() {
  const std::vector<Syntax> all = with_help();
  std::string cases;
  for (const Syntax& syntax : all) {
    Words specs;
    for (const Argument& option : syntax.options) {
      const bool takes_value = !option.value.name.empty();
      for (const std::string& name : option.names) {
        specs.push_back(
            quoted(fmt::format("{}{}{}[{}]{}", option.repeats ? "*" : "", name,
                               takes_value && name.starts_with("--") ? "=" : "", replaced(option.help, "]", "\\]"),
                               takes_value ? fmt::format(":{}:{}", option.value.name, zsh_offer(option.value)) : "")));
      }
    }
    for (const Argument& each : syntax.positionals)
      specs.push_back(quoted(fmt::format("{}:{}:{}", each.repeats ? "*" : "", each.value.name, zsh_offer(each.value))));
    Words subcommands;
    for (const auto& [name, help] : syntax.subcommands) subcommands.push_back(quoted(fmt::format("{}:{}", name, help)));
    cases += fmt::format("  {})\n    below=({})\n    specs=({}) ;;\n", quoted(syntax.path),
                         fmt::join(subcommands, "\n      "), fmt::join(specs, "\n      "));
  }
  return fmt::format(R"(#compdef tenon
local command=tenon result=1
local -a below specs
while ((CURRENT > 2)); do
  case "$command $words[2]" in
    {}) command+=" $words[2]" ;;
    *) break ;;
  esac
  shift words
  ((CURRENT--))
done
case $command in
{}esac
[[ $CURRENT == 2 && $PREFIX != -* ]] && _describe command below && result=0
_arguments -S : $specs && result=0
return result
)",
                     fmt::join(paths(all), " | "), cases);
}

std::string fish_completion() {
  const std::vector<Syntax> all = with_help();
  std::string lines;
  for (const Syntax& syntax : all) {
    const auto add = [&](std::string_view test, const std::string& offer) {
      lines += fmt::format("complete -c tenon -n '{} {}'{}\n", test, syntax.path, offer);
    };
    for (const auto& [name, help] : syntax.subcommands)
      add("__tenon_follows", fmt::format(" -a {} -d {}", name, quoted(help)));
    for (const Argument& option : syntax.options) {
      std::string offer;
      for (const std::string& name : option.names)
        offer += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      if (!option.value.name.empty())
        offer += (option.value.kind == Kind::file ? " -r" : " -x") + fish_offer(option.value);
      add("__tenon_within", offer + " -d " + quoted(option.help));
    }
    const Value first = syntax.positionals.empty() ? Value() : syntax.positionals[0].value;
    if (first.kind != Kind::text)
      add(first.kind == Kind::word ? "__tenon_follows" : "__tenon_within", fish_offer(first));
  }
  return fmt::format(R"(# Completes tenon's command line in fish.
function __tenon_within
    set -l command tenon
    for word in (commandline -opc)[2..]
        contains -- "$command $word" {}; or break
        set -a command $word
    end
    test "$command" = "$argv"
end

function __tenon_follows
    test (count (commandline -opc)) = (count $argv); and __tenon_within $argv
end

complete -c tenon -f
{})",
                     fmt::join(paths(all), " "), lines);
}

}  // namespace tenon::manual
