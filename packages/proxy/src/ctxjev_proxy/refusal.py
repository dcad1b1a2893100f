"""The proxy's own errors, in a shape that every provider's client can show."""

from starlette.requests import Request
from starlette.responses import JSONResponse


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    def response(self) -> JSONResponse:
        error = {"type": "ctxjev_proxy_error", "code": self.status, "message": f"ctxjev: {self}"}
        return JSONResponse({"type": "error", "error": error}, self.status)


async def body_of(request: Request, limit: int) -> bytes:
    pieces, size = [], 0
    async for piece in request.stream():
        if (size := size + len(piece)) > limit:
            raise too_large(limit)
        pieces.append(piece)
    return b"".join(pieces)


def too_large(limit: int) -> Refusal:
    return Refusal(413, f"the request is larger than this proxy's limit of {limit:,} bytes")
