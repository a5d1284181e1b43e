"""Internal. Fields that a person points out, by an example or a selector."""
