def shipping_cents(grams, order_cents, express=False):
    """Parcels up to 1 kg are light. Orders of 50.00 or more ship free, but express always costs extra."""
    if grams <= 0:
        raise ValueError("the weight must be positive")
    price = 400 if grams <= 1000 else 900
    if order_cents >= 5000:
        price = 0
    return price + 700 if express else price
