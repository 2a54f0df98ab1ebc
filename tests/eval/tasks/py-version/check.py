import version
from checking import equal

equal((version.NAME, version.VERSION), ("ledger", "1.5.0"))
