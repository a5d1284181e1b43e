"""Tables and repeated rows about a page's topic."""
