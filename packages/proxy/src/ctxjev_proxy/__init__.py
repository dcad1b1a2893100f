"""What `ctxjev serve` and `ctxjev run` are made of. The commands are its only interface."""
