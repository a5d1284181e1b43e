"""The benchmark as the trainers read it."""
