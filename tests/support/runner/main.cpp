#include "tools/shell/runner.hpp"

int main() { return tenon::tools::runner_main(); }
