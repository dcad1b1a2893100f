"""The digest: what is most worth repeating of a history once a summary has replaced it."""

from ctxjev_core.digest.quoting import Digest, digest_of, goal_of

__all__ = ["Digest", "digest_of", "goal_of"]
