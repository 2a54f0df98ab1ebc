// libFuzzer on one target: fuzzer --NAME CORPUS_FOLDER|FILE [FLAG...]. Without a name, it lists them.
#include <filesystem>
#include <fstream>
#include <iostream>

#include "tests/fuzz/targets/target.hpp"

namespace {
const tenon::fuzz::Target* chosen = nullptr;
}

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (const auto& target : tenon::fuzz::all_targets()) {
    if (*count == 1) std::cout << target.name << '\n';
    if (*count > 2 && (*arguments)[1] == "--" + std::string(target.name)) chosen = &target;
  }
  if (chosen == nullptr) {
    if (*count > 1) std::cerr << "There is no such target. Run this without arguments for their names.\n";
    std::exit(*count > 1 ? 2 : 0);
  }
  if (const std::filesystem::path corpus = (*arguments)[2]; is_directory(corpus)) {
    for (const std::string& seed : chosen->seeds) std::ofstream(corpus / tenon::fingerprint(seed)) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  chosen->run({data, size});
  return 0;
}
