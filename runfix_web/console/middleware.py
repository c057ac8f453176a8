"""What applies to every response."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import cast

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse

Handler = Callable[[HttpRequest], HttpResponseBase]

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def stream_files(get_response: Handler) -> Handler:
    """Under ASGI, Django would read a whole file into memory before sending the first byte."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        streams = isinstance(response, StreamingHttpResponse) and not response.is_async
        if streams and isinstance(request, ASGIRequest):
            streaming = cast(StreamingHttpResponse, response)
            streaming.block_size = 256 * 1024  # type: ignore[attr-defined]
            streaming.streaming_content = _in_turn(iter(streaming))
        return response

    return middleware


async def _in_turn(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    read = sync_to_async(lambda: next(chunks, None), thread_sensitive=False)
    while (chunk := await read()) is not None:
        yield chunk
