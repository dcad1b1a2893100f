"""Search in all that a conversation has lost: sources, then matches, then passages.

There is no index to keep up or to leak. Scanning the bytes is fast enough, and only what is shown
gets decoded and checked.
"""
