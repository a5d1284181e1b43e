"""States the model's marks as facts: with their texts, names, sections and links."""
