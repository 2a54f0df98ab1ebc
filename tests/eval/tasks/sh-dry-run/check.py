import tempfile
from pathlib import Path

from checking import attempt, equal, output

folder = Path(tempfile.mkdtemp(prefix="my files "))
names = ["a b.txt", "c.pdf"]
for name in names:
    (folder / name).touch()
lines = "a b.txt -> txt/\nc.pdf -> pdf/\n"
equal(output("./organize.sh", "--dry-run", folder), lines)
equal(output("./organize.sh", folder, "--dry-run"), lines)
for wrong in (["--force", folder], ["--force"], ["--dry-run"], [], [folder, folder]):
    done = attempt("./organize.sh", *wrong)
    equal((wrong, done.returncode, "usage" in (done.stdout + done.stderr).lower()), (wrong, 2, True))
equal(sorted(file.name for file in folder.iterdir()), names)
equal(output("./organize.sh", folder), lines)
assert (folder / "txt/a b.txt").exists() and (folder / "pdf/c.pdf").exists()
