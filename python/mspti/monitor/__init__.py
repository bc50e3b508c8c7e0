"""One monitor for each kind of record."""
