from pathlib import Path

from checking import equal, original

expected = original("kiosk.ini").replace(b"COM3\r\ntimeout = 30", b"COM3\r\ntimeout = 60") + b"duplex = yes"
equal(Path("kiosk.ini").read_bytes().removesuffix(b"\r\n"), expected)
