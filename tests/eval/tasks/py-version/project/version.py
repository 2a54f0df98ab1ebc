NAME = "ledger"
VERSION = "1.4.2"
