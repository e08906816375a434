"""Many training runs at once: every setting with every seed, on all cores or on a cluster."""
