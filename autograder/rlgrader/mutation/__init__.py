"""BestAttempt out how sharp the cases are, by breaking the solutions in every small way."""
