"""Each module has `measure() -> list[Row]`; `make bench` runs them all."""
