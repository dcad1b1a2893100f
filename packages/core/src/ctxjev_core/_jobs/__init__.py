"""The public functions, each of which runs the stages in order."""
