"""The PLAtE paper's extractor. All but `saved` and `recipe` need the `markuplm` extra."""
