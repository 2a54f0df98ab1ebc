from unittest import TestCase

from calculator.evaluate import evaluate
from checking import equal

VALUES = {"2^3": 8, "2^3^2": 512, "-2^2": -4, "(-2)^2": 4, "2^-1": 0.5, "2^-1^2": 0.5, "3*2^2": 12, "2^2*3": 12,
          "8 - 3 - 2": 3, "8 - 3 + 2": 7, "8/4/2": 1, "1 - -2^2": 5, "1.5 * (2 + 2)": 6}
for text, value in VALUES.items():
    equal((text, evaluate(text)), (text, value))
for text in ("2^", "^2", "2^^3", "(1", "1 2", "2 $ 3"):
    TestCase().assertRaises(ValueError, evaluate, text)
