"""What every stage shares: the steps of a history, and the stored formats of cuts and notes."""
