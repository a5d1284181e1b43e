"""The parts that a page repeats, as rows of cells. Listings and records are both read from them."""
