"""Mutation testing: finding gaps in the cases, by breaking the solutions in every small way."""
