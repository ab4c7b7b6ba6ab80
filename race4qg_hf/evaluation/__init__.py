"""Scores for generated questions."""
