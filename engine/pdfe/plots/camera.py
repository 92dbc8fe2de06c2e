"""The eye on a box that runs from -0.5 to 0.5, placed as plotly.js does, so that print is as the screen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pdfe.core.validation import Floats

FOCUS = np.array([0, 0, -0.17])  # below the middle, which leaves room for the labels
HALF_VIEW = float(np.tan(np.radians(45 / 2)))
_DISTANCE, _NEAREST = 2.2, 0.02


class Camera(NamedTuple):
    azimuth: float  # in degrees
    elevation: float
    zoom: float = 1

    @classmethod
    def at(cls, offset: ArrayLike) -> "Camera":
        """The camera whose eye is this far from what it looks at."""
        x, y, z = np.asarray(offset)
        distance = np.linalg.norm([x, y, z])
        return cls(
            np.degrees(np.arctan2(y, x)), np.degrees(np.arcsin(z / distance)), float(_DISTANCE / distance)
        )

    @property
    def direction(self) -> Floats:
        """From the focus to the eye."""
        around, up = np.radians([self.azimuth, self.elevation])
        return np.array([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])

    @property
    def eye(self) -> Floats:
        return FOCUS + self.direction * _DISTANCE / self.zoom

    def project(self, points: ArrayLike) -> Floats:
        """Where points are seen, shape (n, 2). Those behind the eye are NaN."""
        back, offsets = self.direction, np.reshape(points, (-1, 3)) - self.eye
        right, depths = np.cross([0, 0, 1], back) / np.hypot(*back[:2]), -offsets @ back
        seen = offsets @ np.column_stack([right, np.cross(back, right)])
        return seen / np.where(depths > _NEAREST, depths, np.nan)[:, None]
