def calc_tax(cents):
    return cents // 5


def calc(items):
    net = sum(price * count for price, count in items)
    return net + calc_tax(net)
