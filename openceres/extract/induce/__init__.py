"""Internal. Finds the simplest wrapper that gives the marks of sample pages. It knows no words and no model."""
