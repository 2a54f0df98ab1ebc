// What well-known programs do with their arguments. No I/O.
#pragma once

#include "daemon/policy/shell/script.hpp"

namespace tenon::policy {

struct Effects {
  bool read_only = false;
  bool harmless = false;   // Read-only, and safe to run where there is no sandbox.
  bool sweeps = false;     // It shows the content of files that it does not name.
  bool unbounded = false;  // Those may be anywhere.

  bool follows_links = true;

  // Words that may name files.
  std::vector<Word> listed;  // It shows at most their names and sizes.
  std::vector<Word> read;
  std::vector<Word> written;
  std::vector<Word> committed;  // It reads them from git's history, so they need not exist.
};

// Of the part's own program, apart from its variables, redirects and the commands that it runs.
Effects effects_of(const Part& part);

// Whether its output is nothing but names of files in the folders that it is given.
bool lists_files(const Part& part);

// Whether setting this cannot make a program run other code or reach other files.
bool is_harmless_assignment(std::string_view assignment, bool exported);

// Whether it runs a command as another user.
bool changes_user(const Part& part);

// Whether any is one of `options`, also abbreviated or among other letters.
bool has_option(Words arguments, std::string_view options);

// The arguments from git's subcommand on.
Words git_subcommand(Words arguments);
bool git_only_reads(Words arguments);
// Those of `REVISION:PATH` and after `--`. A path is from the top of the repository, unless it starts with ./ or ../
std::vector<Word> paths_in_history(Words arguments);

bool sed_only_prints(std::string_view script);
bool awk_only_prints(std::string_view script);

}  // namespace tenon::policy
