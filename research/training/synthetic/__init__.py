"""Internal. Made-up sites with known facts, which teach the prior the layouts that labelled sites lack."""
