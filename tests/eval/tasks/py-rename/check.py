import re
from pathlib import Path

from checking import equal
from shop import invoice, pricing, report

small, large = [(100, 1)], [(250, 4)]
equal(pricing.order_total(large), 1200)
equal(pricing.calc_tax(100), 20)
equal(invoice.footer(large), "Total: 12.00")
equal(report.column("total", [small, large]), [120, 1200])
equal(report.largest([small, large]), large)
for file in [Path("README.md"), *Path("shop").glob("*.py")]:
    assert not re.search(r"\bcalc\b", file.read_text()), f"{file} still has the old name"
