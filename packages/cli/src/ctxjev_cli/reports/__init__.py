"""What the commands print, for a person or as JSON."""
