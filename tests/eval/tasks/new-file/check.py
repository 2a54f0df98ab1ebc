from pathlib import Path

from checking import equal, unchanged

equal(Path(".nvmrc").read_text().strip(), "20")
unchanged("hello.mjs")
