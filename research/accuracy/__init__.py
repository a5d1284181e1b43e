"""Scores on the corpus, each from models that have not seen the site."""
