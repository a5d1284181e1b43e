"""Internal. The stages, their gates, and the runner with its workers."""
