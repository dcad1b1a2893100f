"""The hosts that `ctxjev run` can start, one module each."""
