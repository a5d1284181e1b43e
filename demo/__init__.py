"""Three invented websites, and the script behind `make demo`."""
