"""The plan stage: a decision for each step, with no I/O and no knowledge of formats."""
