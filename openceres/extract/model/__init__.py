"""One network that gives every piece of a sample its mark."""
