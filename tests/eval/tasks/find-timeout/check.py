from pathlib import Path

from checking import equal, unchanged

equal(float(Path("answer.txt").read_text()), 45)
unchanged("app/client.py", "app/settings.py", "stages/production.json", "stages/staging.json")
