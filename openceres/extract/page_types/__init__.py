"""Gives each kind of page a name that a person would use, such as `product` or `issue listing`."""
