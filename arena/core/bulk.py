"""Writing and totalling many rows at once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from django.db.models import Model, QuerySet, Sum

M = TypeVar("M", bound=Model)

BATCH = 500
"""Rows in one statement, so that its text stays small however many there are."""


def save_all(model: type[M], rows: Iterable[M], fields: Sequence[str]) -> None:
    """Inserts new rows, and stores these fields of the others, none of which may be deferred.

    It is an upsert, since `bulk_update` takes several times as long to write its SQL.
    """
    model._default_manager.bulk_create(
        rows, BATCH, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )


def totals_by(rows: QuerySet[M], field: str, key: str, ids: Iterable[int]) -> Counter[int]:
    """For each of `ids`, the sum of `field` over the rows that have it as their `key`."""
    theirs = rows.filter(**{f"{key}__in": ids}).order_by().values_list(key)
    return Counter({pk: int(total) for pk, total in theirs.annotate(total=Sum(field, default=0))})
