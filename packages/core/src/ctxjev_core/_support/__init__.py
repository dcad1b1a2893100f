"""Plumbing that knows nothing of histories."""
