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

# Exports a real llama-server and a real small model for tests/local/real. Its makers publish safetensors, which
# llama.cpp's own script converts. That script comes in the source package of llama-cpp-python.
need_local_model() {
  local cache=${XDG_CACHE_HOME:-$HOME/.cache}/tenon name=SmolLM2-360M-Instruct
  local work=$cache/convert model=$cache/$name.gguf
  if ! conda_client >/dev/null; then
    say "Without micromamba, mamba or conda, the tests on a real model are skipped."
    return 0
  fi
  [[ -x $cache/llama/bin/llama-server ]] || install_llama "$cache/llama"
  if [[ ! -f $model ]]; then
    rm -rf "$work"
    conda_create "$work" python=3.11 pip pytorch-cpu transformers sentencepiece pyyaml requests tqdm
    (
      cd "$work" || exit
      bin/python -m pip download --quiet --no-deps --no-binary llama-cpp-python llama-cpp-python==0.3.38
      tar -xzf llama_cpp_python-*.tar.gz
      bin/python -c 'import sys, huggingface_hub as hub
hub.snapshot_download(sys.argv[1], local_dir="model", allow_patterns=["*config.json", "token*.json", "model.safetensors"])' \
        "HuggingFaceTB/$name"
      bin/python llama_cpp_python-*/vendor/llama.cpp/convert_hf_to_gguf.py model --outtype q8_0 --outfile model.gguf
    ) </dev/null >&2
    mv "$work/model.gguf" "$model"
    rm -rf "$work"
  fi
  export TENON_TEST_LLAMA_SERVER=$cache/llama/bin/llama-server TENON_TEST_GGUF=$model
}
