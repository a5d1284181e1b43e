"""Internal. The eight stages. Each is a function from stored inputs to its own DuckDB file."""
