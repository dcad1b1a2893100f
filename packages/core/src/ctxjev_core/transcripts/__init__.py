"""Histories in files: JSON documents, and the session logs of the hosts in table.py."""

from ctxjev_core.transcripts.json_text import json_bytes
from ctxjev_core.transcripts.loading import load_transcript
from ctxjev_core.transcripts.transcript import Copy, Transcript

__all__ = ["Copy", "Transcript", "json_bytes", "load_transcript"]
