"""Training the shipped models and measuring them on the benchmark. None of it is installed."""
