import argparse
import re
from collections import Counter
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description="Show the commonest words of a file.")
    parser.add_argument("file", type=Path)
    parser.add_argument("--top", type=int, default=10, help="how many words to show")
    options = parser.parse_args()
    counts = Counter(re.findall(r"\w+", options.file.read_text().lower()))
    for word, count in counts.most_common(options.top):
        print(count, word)


if __name__ == "__main__":
    main()
