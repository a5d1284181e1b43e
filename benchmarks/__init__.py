"""The speed and memory benchmark behind `make benchmark`."""
