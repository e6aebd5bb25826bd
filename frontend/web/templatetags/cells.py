"""What a table repeats in each row. A template for each would be a third of a page's time."""

from typing import Any, NamedTuple

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext

from arena.bots.models import Bot, Status, Version
from arena.ratings.models import Standing
from arena.ratings.places import PAR

register = template.Library()


class Scale(NamedTuple):
    """The span of places across which intervals are drawn."""

    low: float = 1
    high: float = 4

    def at(self, place: float) -> str:
        share = (place - self.low) / (self.high - self.low)
        return f"{100 * min(max(share, 0), 1):.2f}%"


@register.simple_tag
def rank(row: Standing) -> str:
    if not row.tied:
        return str(row.rank)
    span = {"best": row.best_rank, "worst": row.worst_rank}
    title = gettext("Anywhere from rank %(best)s to %(worst)s") % span
    return format_html('<abbr class="quiet" title="{}">≈</abbr>{}', title, row.rank)


@register.simple_tag
def bot_link(version: Version, bot: Bot | None = None) -> str:
    """Give `bot` where it is loaded and the version's own is not."""
    address = reverse("web:bot", args=[version.bot_id])
    if version.status != Status.ACTIVE:
        address += f"?version={version.number}"
    link = '<a href="{}">{}</a> <span class="quiet small">v{}</span>'
    return format_html(link, address, (bot or version.bot).name, version.number)


@register.simple_tag
def interval_bar(estimate: Any, scale: Scale | None = None) -> str:
    """For anything with `low`, `high` and `expected_place`. SVG, since styles may not be inline."""
    return format_html(
        '<svg class="interval" aria-hidden="true">'
        '<line class="par" x1="{0}" x2="{0}" y1="0" y2="100%"/>'
        '<line class="span" x1="{1}" x2="{2}" y1="50%" y2="50%"/>'
        '<circle cx="{3}" cy="50%" r="4"/></svg>',
        *map((scale or Scale()).at, (PAR, estimate.low, estimate.high, estimate.expected_place)),
    )


@register.simple_tag
def meter(value: float | None) -> str:
    bar = '<svg class="meter" aria-hidden="true"><rect width="{}" height="100%"/></svg>'
    return format_html(bar, f"{100 * (value or 0):.1f}%")
