import numpy as np
import pytest

from pdfe.grids import Grid
from pdfe.plots.contours import contours, place_labels

AXIS = np.linspace(-4, 4, 161)
RADIUS = np.hypot(*np.meshgrid(AXIS, AXIS))


def test_a_ring_is_filled_without_its_hole():
    (ring,) = contours(Grid((AXIS, AXIS), np.exp(-((RADIUS - 2) ** 2) / 0.18)), [0.6827])
    x, y = ring.areas[0].T
    assert len(ring.lines) == 2
    assert abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 == pytest.approx(
        np.pi * (2.3**2 - 1.7**2), rel=0.02
    )


def test_each_label_stands_in_a_gap_of_its_own_contour_unless_that_is_tiny():
    shares = [0.9, 0.5, 0.01]
    traced = contours(Grid((AXIS, AXIS), np.exp(-(RADIUS**2) / 2)), shares)
    *labelled, (tiny, _) = place_labels([contour.lines for contour in traced], [], (AXIS, AXIS))
    assert tiny is None
    for share, (spot, lines) in zip(shares, labelled, strict=False):
        assert np.hypot(*spot) == pytest.approx(np.sqrt(-2 * np.log(1 - share)), abs=0.02)
        assert np.nanmin(np.linalg.norm(lines[0] - spot, axis=1)) > 0.1
