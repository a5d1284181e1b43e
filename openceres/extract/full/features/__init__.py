"""Internal. Language-neutral evidence on whether a rule states facts about the topic."""
