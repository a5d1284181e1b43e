"""Made-up sites. They set the facts of labelled sites in new templates, among the traps that those have too few of."""
