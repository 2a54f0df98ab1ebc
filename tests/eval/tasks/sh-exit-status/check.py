import shutil
from pathlib import Path

from checking import attempt, equal

shutil.rmtree("tests")
Path("tests").mkdir()
for statuses in ([0, 0, 0], [1, 0, 0], [0, 0, 3]):
    for n, status in enumerate(statuses):
        Path(f"tests/{n}.sh").write_text(f"echo ran-{n}; exit {status}\n")
    done = attempt("./run-tests.sh")
    equal((statuses, done.returncode != 0), (statuses, any(statuses)))
    for text in (done.stdout, Path("test.log").read_text()):
        equal([text.count(f"ran-{n}") for n in range(3)], [1, 1, 1])
