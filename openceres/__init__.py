"""Turn websites into a knowledge base."""
