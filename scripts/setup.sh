# shellcheck shell=bash
# Set-up that the scripts share. It prints only on stderr, and nothing when all is in place.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

say() { printf '%s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

# Whether the system has a program, header or library of this name.
have() {
  command -v "$1" >/dev/null && return
  local folder
  for folder in {/usr,/usr/local,/opt/homebrew}/{sbin,include,lib,lib64,share} /usr/lib/*-linux-gnu*; do
    [[ -e $folder/$1 ]] && return
  done
  return 1
}

# need_packages GROUP...: installs what is missing of these groups in scripts/packages.
need_packages() {
  local group package sign missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  while read -r group package sign; do
    if [[ " $* " == *" $group "* ]] && ! have "$sign"; then missing+=("$package"); fi
  done <"$root/scripts/packages"
  ((${#missing[@]})) || return 0

  if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
    # Another version of a package may well do, so the build has the last word.
    [[ -x $root/build/release/bin/tenon ]] ||
      say "These seem to be missing (by their Debian 12 names); install your system's own: ${missing[*]}"
    return 0
  fi
  if ((EUID != 0)); then
    have sudo || die "Packages are missing. As root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "Installing with apt-get: ${missing[*]}"
  "${apt[@]}" update </dev/null >&2 || say "Going on with the package lists as they are."
  "${apt[@]}" install --no-install-recommends --no-remove "${missing[@]}" </dev/null >&2 ||
    die "That failed. To see why and settle it, run as root: apt-get install ${missing[*]}"
}

# need_npm FOLDER: installs its locked packages.
need_npm() {
  [[ $root/$1/node_modules/.package-lock.json -nt $root/$1/package-lock.json ]] ||
    (cd "$root/$1" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
}

# Puts Node on PATH and installs the packages of the clients and tests. Debian 12's Node is too old for acpx, so a
# newer one comes from conda-forge where there is micromamba. Elsewhere the acpx tests say that they were skipped.
need_node() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/tenon/node22
  if have micromamba; then
    if [[ ! -x $prefix/bin/node ]]; then
      say "Installing Node 22 in $prefix"
      micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge 'nodejs>=22.13,<23' >&2
    fi
    PATH=$prefix/bin:$PATH
  fi
  need_npm clients
  need_npm tests
}

# VS Code for the extension's tests, which say that they were skipped where there is no micromamba to install it.
need_code_server() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/tenon/code-server
  if have micromamba && [[ ! -x $prefix/bin/code-server ]]; then conda_create "$prefix" code-server=4.114; fi
}

# The newest Neovim for the plugin's tests, and the oldest that it supports. Without micromamba, PATH's is used.
need_neovim() {
  local cache=${XDG_CACHE_HOME:-$HOME/.cache}/tenon
  have micromamba || return 0
  [[ -x $cache/nvim/bin/nvim ]] || conda_create "$cache/nvim" nvim=0.12
  # That package does not start with later versions of these two.
  [[ -x $cache/nvim-oldest/bin/nvim ]] ||
    conda_create "$cache/nvim-oldest" nvim=0.10.0 unibilium=2.1.1 libtree-sitter=0.22
}

# Exports a real Matrix homeserver for the gateway's tests.
need_synapse() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/tenon/synapse
  export TENON_TEST_SYNAPSE=$prefix/bin/synapse_homeserver
  [[ ! -x $TENON_TEST_SYNAPSE ]] || return 0
  say "Installing Synapse in $prefix"
  python3 -m venv "$prefix"
  "$prefix/bin/pip" install --quiet matrix-synapse==1.167.1 </dev/null >&2
}

# Puts Lua's formatter and type checker on PATH, and Neovim, whose runtime has the types of its API.
need_lua_tools() {
  local cache=${XDG_CACHE_HOME:-$HOME/.cache}/tenon
  need_neovim
  if have micromamba && [[ ! -x $cache/lua-tools/bin/stylua ]]; then
    conda_create "$cache/lua-tools" stylua=2.5 lua-language-server=3.17
  fi
  PATH=$cache/lua-tools/bin:$cache/nvim/bin:$PATH
}

# configure PRESET [CMAKE_OPTION...]. TENON_WERROR=ON in the environment makes warnings errors.
configure() {
  cmake -S "$root" ${TENON_WERROR:+"-DTENON_WERROR=$TENON_WERROR"} --preset "$@" </dev/null >/dev/null
}

# build PRESET [TARGET...]
build() (
  cd "$root/build/$1"
  if have flock; then exec 9<. && flock 9; fi # Two builds in one folder would spoil each other's files.
  ninja "${@:2}" </dev/null 2>&1 9<&- | { grep --line-buffered -v -e 'Re-checking globbed' -e 'no work to do' || true; } >&2
)

# build_release TARGET...: the short way to a program, which needs none of the tests' packages.
build_release() {
  need_packages build
  [[ -f $root/build/release/build.ninja ]] || configure release --fresh -DTENON_TESTS=OFF
  build release "$@"
}

# Builds all that is installed.
build_distribution() {
  build_release tenon tenond manual
  "$root/scripts/vsix" >/dev/null
}
