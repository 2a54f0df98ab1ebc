import shutil
import sys
from pathlib import Path

from checking import attempt, original, output, unchanged

FAULTS = [("grams <= 0", "grams < 0"), ("grams <= 1000", "grams < 1000"), (">= 5000", "> 5000"), ("900", "901"),
          ("price = 0", "return 0"), ("700", "701")]

unchanged("shipping.py")
shutil.rmtree("__pycache__", ignore_errors=True)
command = sys.executable, "-m", "unittest", "test_shipping"
output(*command)
for right, wrong in FAULTS:
    Path("shipping.py").write_text(original("shipping.py").decode().replace(right, wrong))
    assert attempt(*command).returncode != 0, f"no test notices `{wrong}` in place of `{right}`"
