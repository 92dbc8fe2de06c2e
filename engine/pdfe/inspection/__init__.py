"""What fitted models look like from inside: the numbers behind the figures."""
