"""Labels for pages that the benchmark has but does not label in the corpus's form. All are model-labelled."""
