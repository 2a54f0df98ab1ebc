#include "daemon/policy/shell/programs.hpp"

#include <algorithm>
#include <array>

#include "protocol/types/words.hpp"

namespace tenon::policy {
namespace {

enum class Shows : char { nothing, names, content };

struct Program {
  std::string_view names;
  Shows shows = Shows::nothing;  // Of the files that it is given.
  bool harmless = false;
  std::string_view unsafe;  // Options with which it writes, runs programs or reads from anywhere.
  std::string_view valued;  // Options whose value is no file.
};

using enum Shows;

constexpr std::array<Program, 31> programs{{
    {"true false : echo pwd whoami id groups uname arch nproc sleep seq basename dirname which type tr expr exit",
     nothing, true},
    {"printf", nothing, true, "-v"},
    {"date", nothing, true, "-s --set -f --file", "-d --date"},
    {"hostname", nothing, true, "-F --file -b --boot"},
    {"command set", nothing, true},
    {"env printenv uptime free df ps pgrep locale getconf lscpu tty cal whereis"},
    {"cd ls stat readlink realpath", names, true, "", "--format --printf -I --ignore"},
    {"test", names, true, "-v -R"},
    {"wc du", names, true, "--files0-from", "--exclude"},
    {"file", names, false, "-C --compile -f --files-from -m --magic-file"},
    {"tree", names, false, "-o -R -l --fromfile", "-I -P -L"},
    {"find", names, false, "-delete -fprint -fprint0 -fprintf -fls -files0-from -follow",
     "-name -iname -path -ipath -wholename -regex -iregex -printf -type -perm"},
    {"fd fdfind", names, false, "-x -X --exec --exec-batch -L --follow", "-e -t -E"},
    {"cat head tail nl tac rev comm cmp fold expand od base64", content, true},
    {"cut paste", content, true, "", "-d --delimiter --output-delimiter"},
    {"md5sum sha1sum sha256sum sha512sum cksum", content, true, "-c --check"},
    {"uniq", content, true, "", "-f -s -w"},
    {"sort", content, true, "-o --output -T --temporary-directory --compress-program --files0-from", "-t -k"},
    {"column join", content, false, "", "-s -t"},
    {"hexdump strings", content},
    {"xxd", content, false, "-r", "-l -s -c -g"},
    {"nm readelf objdump size", content, false, "--plugin"},
    {"diff", content, false, "", "-x --exclude -I"},
    {"grep egrep fgrep", content, true, "-R --dereference-recursive",
     "-e --regexp -A -B -C -m --include --exclude --exclude-dir"},
    {"rg", content, false, "--pre --hostname-bin -z --search-zip -L --follow",
     "-e --regexp -A -B -C -m -g --glob --iglob -t -T --type -r --replace"},
    {"jq", content},
    {"sed", content, false, "", "-e --expression"},
    {"awk gawk mawk", content, false, "", "-F -v"},
    {"git", content, false, "", "-S -G --grep --author --format --pretty"},
    {"npm pip pip3"},
    {"node python python3 ruby perl php java go cargo rustc gcc g++ cc c++ clang clang++ cmake make ninja bash"},
}};

bool is_fixed(const Word& word) { return !word.varies; }

// The arguments, but for the values of options that take no file.
struct Arguments {
  Arguments(Words words, std::string_view valued) {
    bool ended = false;
    for (std::size_t n = 0; n < words.size(); ++n) {
      const Word& word = words[n];
      const std::string key = word.text.substr(0, word.text.starts_with("--") ? word.text.find('=') : 2);
      if (ended || !word.is_option()) {
        operands.push_back(word);
      } else if (word.text == "--") {
        ended = true;
      } else if (is_one_of(word.text, valued) && n + 1 < words.size()) {
        // It may itself be the value of the option before it, and then a file follows.
        const bool is_doubtful = n > 0 && words[n - 1].text.starts_with("--") && !holds(words[n - 1].text, "=");
        values.emplace_back(word.text, words[++n].text);
        if (is_doubtful || (n > 1 && is_one_of(words[n - 2].text, "-f -d -D"))) doubtful.push_back(words[n]);
      } else if (is_one_of(key, valued)) {
        values.emplace_back(key, word.text.substr(std::min(key.size() + (key.size() > 2 ? 1 : 0), word.text.size())));
      } else {
        options.push_back(word);
      }
    }
  }

  std::vector<std::string> values_of(std::string_view keys) const {
    std::vector<std::string> found;
    for (const auto& [key, value] : values) {
      if (is_one_of(key, keys)) found.push_back(value);
    }
    return found;
  }

  // Takes the pattern or script, which is the first operand unless an option gives it.
  std::vector<std::string> take_scripts() {
    std::vector<std::string> scripts = values_of("-e --regexp --expression");
    if (scripts.empty() && !operands.empty() && !has_option(options, "-f --file --from-file --regexp --files") &&
        operands[0].pattern.empty() && !has_script_among_letters()) {
      scripts.push_back(operands[0].text);
      operands.erase(operands.begin());
    }
    return scripts;
  }

  bool has_script_among_letters() const {
    return std::ranges::any_of(options,
                               [](const Word& option) { return option.text[1] != '-' && holds(option.text, "e"); });
  }

  std::vector<Word> operands;
  std::vector<Word> options;
  std::vector<Word> doubtful;
  std::vector<std::pair<std::string, std::string>> values;
};

// Names may also stand inside a word, as in --file=a, -fa, HEAD:a, @a and open('a').
std::vector<Word> possible_files(const Arguments& arguments) {
  constexpr std::size_t longest = 2000;
  constexpr std::string_view marks = "=@:'\"";
  std::vector<Word> files = arguments.operands;
  files.insert(files.end(), arguments.doubtful.begin(), arguments.doubtful.end());
  for (const auto* words : {&arguments.operands, &arguments.options}) {
    for (const Word& word : *words) {
      const std::string& text = word.text;
      if (word.varies || text.size() > longest) continue;
      for (std::size_t at = text.find_first_of(marks); at != std::string::npos;) {
        const std::size_t start = at + 1;
        at = text.find_first_of(marks, start);
        if (!text.substr(start).starts_with("//")) files.push_back({text.substr(start, at - start)});
      }
      const std::size_t letters =
          word.is_option() ? std::min(text.find_first_not_of(name_characters, 1), text.size()) : 0;
      for (std::size_t at = 2; at <= letters && letters < text.size() && at < 12; ++at)
        files.push_back({text.substr(at)});
    }
  }
  return files;
}

std::vector<Word> written_by(std::string_view name, const Arguments& arguments) {
  const std::vector<Word>& operands = arguments.operands;
  if (name == "git" && !operands.empty() && is_one_of(operands[0].text, "checkout restore rm mv") &&
      !has_option(arguments.options, "--cached --staged")) {
    return {operands.begin() + 1, operands.end()};
  }
  if (is_one_of(name, "cp mv ln install rsync") && !operands.empty()) {  // The last may be a folder.
    std::vector<Word> written(name == "mv" ? operands.begin() : operands.end() - 1, operands.end());
    for (const Word& source : Words(operands).first(operands.size() - 1)) {
      written.push_back({operands.back().text + '/' + source.text.substr(source.text.rfind('/') + 1), "",
                         source.varies || operands.back().varies});
    }
    return written;
  }
  if (is_one_of(name, "rm rmdir unlink tee touch mkdir truncate shred chmod chown chgrp") ||
      (is_one_of(name, "sed perl") && has_option(arguments.options, "-i --in-place"))) {
    return operands;
  }

  for (const Word& word : operands) {
    if (name == "dd" && word.text.starts_with("of=")) return {{word.text.substr(3), "", word.varies}};
  }
  return {};
}

// What the table cannot say.
bool only_reads(const Program& program, const Part& part, const Arguments& arguments, std::span<std::string> scripts) {
  const std::string_view name = part.program();
  const Words words = part.arguments();
  const std::string text = joined(words);
  const auto options_are = [&](std::string_view letters, std::string_view long_ones) {
    return std::ranges::all_of(arguments.options, [&](const Word& option) {
      return holds_only(option.text.substr(1), letters) || is_one_of(option.text, long_ones);
    });
  };
  if (text == "--version" && name != "set") return true;
  if (program.names.starts_with("node")) return name == "go" ? text == "version" : is_one_of(text, "-V -version");
  if (program.names.starts_with("npm")) return text == "-v" || (words.size() == 1 && is_one_of(text, "ls list freeze"));
  if (name == "git") return git_only_reads(words);
  if (name == "sed")
    return options_are("nErsuz", "--quiet") && !scripts.empty() && std::ranges::all_of(scripts, sed_only_prints);
  if (name.ends_with("awk")) return options_are("", "") && scripts.size() == 1 && awk_only_prints(scripts[0]);
  if (name == "find") return std::ranges::count(words, "-L", &Word::text) == 0;
  if (name == "command") return text.starts_with("-v ") || text.starts_with("-V ");
  if (name == "set")
    return !words.empty() && options_are("euxo", "") && is_one_of(joined(arguments.operands) + '.', ". pipefail.");
  if (name == "env") return words.empty();
  if (name == "hostname") return arguments.operands.empty();
  if (name == "date")
    return std::ranges::all_of(arguments.operands, [](auto& word) { return word.text.starts_with('+'); });
  if (name == "cd") return std::ranges::all_of(words, is_fixed);
  if (is_one_of(name, "uniq xxd")) {  // A second file is their output.
    return arguments.operands.empty() ||
           (arguments.operands.size() == 1 && arguments.operands[0].pattern.empty() && !arguments.operands[0].varies);
  }
  if (name == "printf") return !words.empty() && !words[0].varies;
  return true;
}

bool is_recursive(const Part& part) {
  const std::string_view name = part.program();
  const Words words = part.arguments();
  if (name == "git") return joined(git_subcommand(words)).starts_with("grep ") || has_option(words, "--no-index");
  if (name == "rg") return std::ranges::count(words, "--files", &Word::text) == 0;
  return name == "diff" ||
         (name.ends_with("grep") && has_option(words, "-r -R --recursive --dereference-recursive -d --directories"));
}

}  // namespace

bool has_option(Words arguments, std::string_view options) {
  return std::ranges::any_of(arguments, [&](const Word& word) {
    const std::string_view given = std::string_view(word.text).substr(0, word.text.find('='));
    return word.is_option() && any_word(options, [&](std::string_view option) {
             if (option.starts_with("--")) return given.size() > 2 && option.starts_with(given);
             return option.size() == 2 ? word.text[1] != '-' && holds(given, option.substr(1)) : given == option;
           });
  });
}

Effects effects_of(const Part& part) {
  const std::string_view name = part.program();
  const Words words = part.arguments();
  const auto known = std::ranges::find_if(programs, [&](const Program& each) { return is_one_of(name, each.names); });
  const bool is_known = known != programs.end();
  Arguments arguments(words, is_known ? known->valued : "--exclude --exclude-dir --ignore");
  if (!is_known) arguments.doubtful.clear();
  std::vector<std::string> scripts;
  if (is_one_of(name, "grep egrep fgrep rg sed awk gawk mawk jq")) scripts = arguments.take_scripts();

  Effects effects;
  effects.read_only = is_known && part.is_installed() && !has_option(words, known->unsafe) &&
                      only_reads(*known, part, arguments, scripts);
  Shows shows = effects.read_only || name == "cd" ? known->shows : content;
  if (name == "git" && effects.read_only && !git_subcommand(words).empty() &&
      is_one_of(git_subcommand(words)[0].text, "status ls-files check-ignore")) {
    shows = names;
  }
  if (name == "git" && joined(git_subcommand(words)).starts_with("rm --cached ")) shows = names;
  if (shows != nothing) (shows == names ? effects.listed : effects.read) = possible_files(arguments);
  if (name == "git") effects.committed = paths_in_history(words);
  if (name == "cd" && arguments.operands.empty()) effects.listed.push_back({"~"});
  effects.follows_links = !is_one_of(name, "rm unlink du");
  effects.written = written_by(name, arguments);
  if (!is_known || part.wraps) return effects;

  const bool varies = !std::ranges::all_of(words, is_fixed);
  const bool is_viewer = known->shows == content && (effects.read_only || name != "git");
  const bool reads_input = name == "rg" && part.has_input && arguments.operands.empty();
  effects.sweeps = (is_recursive(part) && !reads_input) || (is_viewer && varies);
  effects.unbounded = (is_viewer || is_one_of(name, "find tree fd fdfind")) &&
                      std::ranges::any_of(words, [](const Word& word) { return word.varies && !word.found; });
  // A wildcard can match a file whose name is an option.
  const bool may_add_options = !known->unsafe.empty() && std::ranges::any_of(words, [&](const Word& word) {
    return holds_any(word.pattern.substr(0, 1), "*?[-") && name != "wc";
  });
  effects.harmless = effects.read_only && known->harmless && !varies && !effects.sweeps && !may_add_options;
  return effects;
}

bool lists_files(const Part& part) {
  const std::string_view name = part.program();
  const Words words = part.arguments();
  if (!effects_of(part).read_only || !std::ranges::all_of(words, is_fixed)) return false;
  if (name == "find") return !has_option(words, "-printf -ls -exec -execdir -ok -okdir");
  if (name == "git") return !words.empty() && words[0].text == "ls-files" && !has_option(words, "--format");
  return is_one_of(name, "grep rg") && has_option(words, "-l --files-with-matches") && !has_option(words, "--label");
}

bool is_harmless_assignment(std::string_view assignment, bool exported) {
  const std::string_view name = assignment.substr(0, assignment.find('='));
  if (!exported && holds_only(name, small_letters)) return true;
  return name.starts_with("LC_") || is_one_of(assignment, "PAGER=cat GIT_PAGER=cat") ||
         is_one_of(name,
                   "LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CI DEBUG NODE_ENV RUST_LOG "
                   "RUST_BACKTRACE PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE CGO_ENABLED GOOS GOARCH");
}

bool changes_user(const Part& part) { return is_one_of(part.program(), "sudo sudoedit doas su pkexec run0"); }

}  // namespace tenon::policy
