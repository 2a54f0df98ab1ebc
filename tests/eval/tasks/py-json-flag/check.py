import json
import sys
from pathlib import Path

from checking import equal, output

Path("words.txt").write_text("Tea, tea and more TEA and")
Path("empty.txt").write_text("")
command = sys.executable, "wordcount.py"
equal(json.loads(output(*command, "--json", "words.txt")), {"tea": 3, "and": 2, "more": 1})
equal(json.loads(output(*command, "words.txt", "--top", "1", "--json")), {"tea": 3})
equal(json.loads(output(*command, "--json", "empty.txt")), {})
equal(output(*command, "words.txt"), "3 tea\n2 and\n1 more\n")
