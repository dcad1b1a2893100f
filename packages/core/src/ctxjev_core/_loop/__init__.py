"""`Compactor`, which runs `compact` for an agent loop."""
