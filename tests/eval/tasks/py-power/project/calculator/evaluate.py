from calculator.lexer import tokenize


class Parser:
    def __init__(self, text):
        self.tokens = tokenize(text)

    def take(self, *choices):
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in choices else None

    def sum(self):
        value = self.product()
        if operator := self.take("+", "-"):
            right = self.sum()
            value = value + right if operator == "+" else value - right
        return value

    def product(self):
        value = self.signed()
        while operator := self.take("*", "/"):
            right = self.signed()
            value = value * right if operator == "*" else value / right
        return value

    def signed(self):
        return -self.signed() if self.take("-") else self.atom()

    def atom(self):
        if self.take("("):
            value = self.sum()
            if not self.take(")"):
                raise ValueError("missing ')'")
            return value
        if not self.tokens:
            raise ValueError("missing number")
        return float(self.tokens.pop(0))


def evaluate(text):
    """The value of an arithmetic expression. Raises ValueError if it is malformed."""
    parser = Parser(text)
    value = parser.sum()
    if parser.tokens:
        raise ValueError(f"unexpected {parser.tokens[0]!r}")
    return value
