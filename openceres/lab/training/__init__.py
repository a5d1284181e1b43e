"""Internal. Training of the shipped models."""
