import tempfile
from pathlib import Path

from checking import equal, output

log = Path(tempfile.mkdtemp()) / "my app.log"
for day in range(1, 7):
    log.write_text(f"day {day}")
    output("./rotate.sh", log)
    kept = {f"{log.name}.{n}": f"day {day + 1 - n}" for n in range(1, min(day, 4) + 1)}
    equal({file.name: file.read_text() for file in log.parent.iterdir()}, {log.name: "", **kept})
