from shop.pricing import calc


def footer(items):
    return f"Total: {calc(items) / 100:.2f}"
