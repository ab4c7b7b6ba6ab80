"""RACE, and the data sets derived from it."""
