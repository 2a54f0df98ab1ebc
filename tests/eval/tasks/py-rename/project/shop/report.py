from shop import pricing

COLUMNS = {"total": "calc"}


def column(name, orders):
    compute = getattr(pricing, COLUMNS[name])
    return [compute(items) for items in orders]


def largest(orders):
    return max(orders, key=pricing.calc)
