import os
from pathlib import Path

from checking import equal, output

output("make", "clean")
output("make")
for file in Path().rglob("*"):
    os.utime(file, (1e9, 1e9))
output("make")
equal(Path("plan").stat().st_mtime, 1e9)
Path("quota.h").write_text("#pragma once\n#define MAX_USERS 61\n#define MAX_PROJECTS 72\n")
output("make")
equal(output("./plan"), "61 users, 72 projects\n")
