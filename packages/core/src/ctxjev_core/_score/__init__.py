"""The score stage: how much each step, or each passage of it, is worth."""
