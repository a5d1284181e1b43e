"""Invented sites that a language model wrote out in full, in the manner of real ones."""
