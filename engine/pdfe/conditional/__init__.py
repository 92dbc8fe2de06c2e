"""The density of one column given the others, such as p(z | magnitudes)."""
