"""Rows by the numbers that people type."""

from typing import TypeVar

from django.contrib.auth.models import User
from django.db import models

from audit.actors import Actor
from audit.errors import NotAllowed, UserError

M = TypeVar("M", bound=models.Model)


def find(model: type[M], number: int) -> M:
    row = model._default_manager.filter(pk=number).first()
    if row is None:
        noun = model.__name__.lower()
        raise UserError(f"unknown_{noun}", f"There is no {noun} {number}. Look its number up in the list.")
    return row


def acting_user(actor: Actor) -> User:
    if actor.user is None or not actor.user.is_active:
        raise NotAllowed("not_signed_in", "Only a signed-in user can do that. Sign in and try again.")
    return actor.user
