"""`ctxjev serve`."""

import logging

import click

from ctxjev_cli.options.archive import archive_option
from ctxjev_cli.options.proxy import TOKENS, require_proxy, target_option


@click.command()
@click.option(
    "--upstream",
    metavar="URL",
    required=True,
    help="The provider's base URL, such as https://api.openai.com/v1.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other needs a token.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=8417,
    help="0 takes a free one.  [default: 8417]",
)
@click.option(
    "--token",
    envvar="CTXJEV_PROXY_TOKEN",
    help="What clients must present.  [default: CTXJEV_PROXY_TOKEN]",
)
@click.option(
    "--trigger-tokens",
    type=TOKENS,
    metavar="N",
    help="Compact a request past this size.  [default: 100000]",
)
@click.option(
    "--window-tokens", type=TOKENS, metavar="N", help="The model's window, which sets the trigger."
)
@target_option
@click.option(
    "--max-body-mb",
    type=click.IntRange(min=1),
    metavar="N",
    default=100,
    help="Refuse larger requests.  [default: 100]",
)
@click.option(
    "--memory-mb",
    type=click.IntRange(min=1),
    metavar="N",
    default=256,
    help="How much to remember, a quarter of it for one key.  [default: 256]",
)
@archive_option
def serve(
    upstream: str,
    host: str,
    port: int,
    token: str | None,
    trigger_tokens: int | None,
    window_tokens: int | None,
    target_tokens: int | None,
    max_body_mb: int,
    memory_mb: int,
    archive: str | None,
) -> None:
    """Compact any client's requests on their way to its provider.

    Give the client this proxy's address as its base URL, and /ctxjev/mcp there as an MCP server.
    """
    require_proxy()
    from ctxjev_proxy import server
    from ctxjev_proxy.routes import Route, upstream_url
    from ctxjev_proxy.settings import MEGABYTE, Settings

    settings = Settings(
        routes=[Route(upstream_url(upstream), window_of=lambda _: window_tokens)],
        trigger_tokens=trigger_tokens,
        target_tokens=target_tokens,
        archive=archive,
        token=token,
        max_body_bytes=max_body_mb * MEGABYTE,
        memory_bytes=memory_mb * MEGABYTE,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s ctxjev: %(message)s", "%Y-%m-%dT%H:%M:%S"))
    log = logging.getLogger("ctxjev")  # not the root: httpx would log addresses, keys and all
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    server.serve(settings, host, port)
