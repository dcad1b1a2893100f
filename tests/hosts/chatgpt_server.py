"""ChatGPT's side of Codex: a workspace bound to a region, tokens that expire, and zstd."""

import base64
import json
import time
from datetime import UTC, datetime
from uuid import uuid4

import zstandard

from tests.hosts.responses_server import ResponsesServer

ACCOUNT = "account-1"
JSON = {"content-type": "application/json"}


def new_token():
    account = {"chatgpt_account_id": ACCOUNT, "chatgpt_user_id": "u", "chatgpt_plan_type": "plus"}
    claims = {"https://api.openai.com/auth": account, "email": "user@example.com"}
    parts = [{"alg": "none"}, {**claims, "exp": int(time.time()) + 86400}, uuid4().hex]
    encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()) for part in parts)
    return b".".join(encoded).decode().replace("=", "")


class ChatGptServer(ResponsesServer):
    expires_after_turns = 5

    def __init__(self, tls):
        super().__init__(tls)
        self.issued, self.heads = [new_token()], []

    def login(self):
        """The content of Codex's auth.json."""
        tokens = {**self._tokens(), "account_id": ACCOUNT}
        return {
            "auth_mode": "chatgpt",
            "tokens": tokens,
            "last_refresh": datetime.now(UTC).isoformat(),
        }

    def _tokens(self):
        return dict.fromkeys(("id_token", "access_token", "refresh_token"), self.issued[-1])

    def get(self, exchange):
        if not exchange.path.endswith("/accounts/check"):
            return super().get(exchange)
        routing = {"workspace_backend_origin": self.url, "account_routing_override": "us"}
        return self._send(exchange, 200, {"accounts": [{"id": ACCOUNT, **routing}]})

    def post(self, exchange, raw):
        if exchange.path == "/oauth/token":
            self.issued.append(new_token())
            return self._send(exchange, 200, self._tokens())
        if exchange.path != "/backend-api/codex/responses":
            return self._send(exchange, 404, {})
        is_first = exchange.headers["authorization"] == f"Bearer {self.issued[0]}"
        if is_first and len(self.turns) >= self.expires_after_turns:
            return self._send(exchange, 401, {"error": {"code": "token_expired"}})
        self.heads.append(exchange.headers)
        if exchange.headers["content-encoding"] == "zstd":
            raw = zstandard.ZstdDecompressor().stream_reader(raw).read()
        return super().post(exchange, raw)

    @staticmethod
    def _send(exchange, status, document):
        data = json.dumps(document).encode()
        exchange.reply(status, {**JSON, "content-length": str(len(data))}, [data])
