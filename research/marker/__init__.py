"""One network that marks a sample's pages. The product does not use it yet; docs/development.md has its scores."""
