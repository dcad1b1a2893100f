"""The planner of `prune`."""
