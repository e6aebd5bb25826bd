"""One player's places over many matches, with and without luck."""

from collections.abc import Hashable

from tile_arena.arena.ratings.places import adjusted_place, mean_place
from tile_arena.engine.game import Json


class Places:
    """Each is kept with its deal, since the rotations of one are not independent."""

    def __init__(self) -> None:
        self._real: list[tuple[Hashable, float]] = []
        self._adjusted: list[tuple[Hashable, float]] = []

    def __len__(self) -> int:
        return len(self._real)

    def add(self, deal: Hashable, shared_place: float, luck: float) -> None:
        self._real.append((deal, shared_place))
        self._adjusted.append((deal, shared_place + luck))

    def to_json(self) -> Json:
        """The means and their intervals, which are None before the first match."""
        real, adjusted = mean_place(self._real), adjusted_place(self._adjusted)
        figures = {
            "mean_place": real.mean,
            "interval": [real.low, real.high],
            "adjusted_place": adjusted.mean,
            "adjusted_interval": [adjusted.low, adjusted.high],
        }
        return figures if self else dict.fromkeys(figures)
