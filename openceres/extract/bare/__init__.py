"""Values about a page's topic that no label names, such as a price under the heading."""
