"""Examples and recipes for each shipped network."""
