"""Trains the network that marks a sample's pieces."""
