"""The default scorer."""
