"""Scoring by TypeSafe's Jev, or a compatible server: the one scorer that sends anything."""

from ctxjev_core._score.jev.cache import default_cache_path
from ctxjev_core._score.jev.scorer import Jev, Request
from ctxjev_core._score.jev.settings import is_configured

__all__ = ["Jev", "Request", "default_cache_path", "is_configured"]
