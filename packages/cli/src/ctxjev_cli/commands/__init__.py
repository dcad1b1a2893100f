"""One module for each command. table.py names them."""
