"""Internal. The default method: any templated site, with or without seeds, in any language."""
