"""Sets of a catalogue's rows, each kept as the gesture that made it: a lasso, a class, a list of rows."""
