"""The parts of the Jev scorer. `ctxjev_core.jev` is its public face."""
