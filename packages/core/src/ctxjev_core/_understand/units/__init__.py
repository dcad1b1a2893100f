"""Splitters: each finds one kind of structure in a text, and says what its units need."""
