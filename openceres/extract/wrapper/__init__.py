"""Internal. The wrapper language and its runner. It knows no words and no model."""
