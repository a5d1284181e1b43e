"""Internal. Reading labelled sites."""
