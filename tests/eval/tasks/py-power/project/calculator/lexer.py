import re

TOKEN = re.compile(r"\d+(?:\.\d+)?|[-+*/()]")


def tokenize(text):
    if unknown := TOKEN.sub("", text).strip():
        raise ValueError(f"unexpected {unknown[0]!r}")
    return TOKEN.findall(text)
