"""For each reader, `damaged(seed)` makes an input and `check(input)` raises on a fault."""
