"""What every view needs to know of a request."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from audit.actors import Actor

VIA = "console"
PAGE_SIZE = 30


def actor_of(request: HttpRequest) -> Actor:
    return Actor(cast(User, request.user), VIA)


def page_of(request: HttpRequest, rows: QuerySet[Any]) -> "Page[Any]":
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))


def whole_number(text: object) -> int | None:
    """A number from an address or a socket, if it is one that a database can hold."""
    digits = str(text).strip()
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 19 else None
