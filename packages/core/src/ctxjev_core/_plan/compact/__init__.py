"""The planner of `compact`."""
