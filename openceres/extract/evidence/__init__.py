"""Internal. What is known besides the model's marks: published facts, and taught examples."""
