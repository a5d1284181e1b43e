"""Internal. What `openceres.learn` and `openceres.load` do. It needs no home, and imports little."""
