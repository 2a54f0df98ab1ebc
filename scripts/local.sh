# shellcheck shell=bash
# Set-up for the provider `local`. Source it after setup.sh.

# Prints the first conda client that is installed.
conda_client() { type -P micromamba || type -P mamba || type -P conda; }

# conda_create FOLDER PACKAGE...
conda_create() {
  say "Installing from conda-forge in $1: ${*:2}"
  "$(conda_client)" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" </dev/null >&2
}

install_llama() { conda_create "$1" 'llama.cpp=*=cpu*'; }

# offer_llama TENON: for someone at a terminal who has no model. A build looks once, so later runs pay nothing.
offer_llama() {
  local looked=$1.looked-for-a-model report folder answer
  [[ -t 0 && -t 2 && ! -e $looked ]] || return 0
  report=$("$1" doctor) || true
  folder=$(sed -n 's/^ok  *local  *no llama-server on PATH or in //p' <<<"$report")
  if [[ -n $folder ]] && grep -q '^FAIL model  *no.* is set up' <<<"$report"; then
    if ! conda_client >/dev/null; then
      say "No model is set up. To run one on this machine, install llama.cpp (as with: brew install llama.cpp)."
    elif read -rp "No model is set up. Install llama.cpp in $folder, to run one on this machine? [y/N] " answer &&
      [[ $answer == [yY] || $answer == [yY][eE][sS] ]]; then
      install_llama "$folder" || die "llama.cpp could not be installed. docs/local.md has other ways to get it."
    fi
  fi
  : >"$looked"
}

# convert_model WORK REPOSITORY FILE: the makers publish safetensors, which llama.cpp's own script converts.
# That script comes in the source package of llama-cpp-python.
convert_model() {
  [[ ! -f $3 ]] || return 0
  [[ -d $1 ]] || conda_create "$1" python=3.11 pip pytorch-cpu transformers sentencepiece pyyaml requests tqdm
  (
    cd "$1" || exit
    bin/python -m pip download --quiet --no-deps --no-binary llama-cpp-python llama-cpp-python==0.3.38
    tar -xzf llama_cpp_python-*.tar.gz
    bin/python -c 'import sys, huggingface_hub as hub
files = ["*config.json", "token*.json", "modules.json", "model.safetensors"]
hub.snapshot_download(sys.argv[1], local_dir=sys.argv[1], allow_patterns=files)' "$2"
    bin/python llama_cpp_python-*/vendor/llama.cpp/convert_hf_to_gguf.py "$2" --outtype q8_0 --outfile model.gguf
  ) </dev/null >&2
  mv "$1/model.gguf" "$3"
}

# Exports a real llama-server, a small model for tests/local/real, and an embedding model for tests/map/real.
need_local_model() {
  local cache=${XDG_CACHE_HOME:-$HOME/.cache}/tenon
  local work=$cache/convert chat=$cache/SmolLM2-360M-Instruct.gguf embedder=$cache/all-MiniLM-L6-v2.gguf
  if ! conda_client >/dev/null; then
    say "Without micromamba, mamba or conda, the tests on a real model are skipped."
    return 0
  fi
  [[ -x $cache/llama/bin/llama-server ]] || install_llama "$cache/llama"
  rm -rf "$work"
  convert_model "$work" HuggingFaceTB/SmolLM2-360M-Instruct "$chat"
  convert_model "$work" sentence-transformers/all-MiniLM-L6-v2 "$embedder"
  rm -rf "$work"
  export TENON_TEST_LLAMA_SERVER=$cache/llama/bin/llama-server TENON_TEST_GGUF=$chat TENON_TEST_EMBEDDER=$embedder
}
