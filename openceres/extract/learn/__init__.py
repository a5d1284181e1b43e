"""Internal. Learning which slots of a template are facts about the page's topic."""
