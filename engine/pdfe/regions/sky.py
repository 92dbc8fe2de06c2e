"""The sky as a plane: equatorial or galactic coordinates, in a projection that keeps areas."""

from dataclasses import dataclass

import numpy as np

from pdfe.core.overview import thinned
from pdfe.core.validation import Floats
from pdfe.errors import InputError

FRAMES = ("equatorial", "galactic")
_WIDEST_FIELD = 80  # degrees from its centre. Rows that spread further get the whole sky.


def directions(longitude: Floats, latitude: Floats) -> Floats:
    """Unit vectors, shape (3, n), from degrees."""
    longitude, latitude = np.radians(longitude), np.radians(latitude)
    across = np.cos(latitude)
    return np.array([across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)])


def angles(vectors: Floats) -> tuple[Floats, Floats]:
    """The longitude, from 0 to 360, and the latitude."""
    x, y, z = vectors
    return np.degrees(np.arctan2(y, x)) % 360, np.degrees(np.arctan2(z, np.hypot(x, y)))


def _facing(longitude: float, latitude: float) -> Floats:
    """The rotation whose rows point to a place, to its east and to its north."""
    return directions(np.array([0, 90, 0]) + longitude, np.array([latitude, 0, latitude + 90])).T


def _galactic_axes() -> Floats:
    """From the galactic pole and the longitude of the celestial one (Hipparcos Catalogue, vol. 1, 1.5.3)."""
    pole, east, north = _facing(192.85948, 27.12825)
    cos, sin = np.cos(np.radians(122.93192)), np.sin(np.radians(122.93192))
    return np.array([cos * north + sin * east, sin * north - cos * east, pole])


AXES = {"equatorial": np.eye(3), "galactic": _galactic_axes()}  # rotations from the equatorial frame


@dataclass(frozen=True)
class Sky:
    """A map of the sky, for a `Lasso`. Its x grows to the east and y to the north, in degrees at the centre.

    Parameters
    ----------
    frame : "equatorial" or "galactic"
    longitude : float
        That of the centre.
    latitude : float, optional
        With it, the map is of a field around that centre, in Lambert's azimuthal projection. Without it, the
        map is of the whole sky, in Hammer's.

    Examples
    --------
    >>> x, y = Sky("equatorial", 0).project(np.array([359.0, 1.0]), np.zeros(2))
    >>> x.round(2).tolist()
    [-1.0, 1.0]
    """

    frame: str = "equatorial"
    longitude: float = 0.0
    latitude: float | None = None

    def __post_init__(self) -> None:
        if self.frame not in FRAMES:
            raise InputError(f"The sky's frame is 'equatorial' or 'galactic', not {self.frame!r}.")

    def project(self, longitude: Floats, latitude: Floats) -> tuple[Floats, Floats]:
        """Place positions on the map.

        Parameters
        ----------
        longitude, latitude : ndarray
            In degrees, in this map's frame.

        Returns
        -------
        x, y : ndarray
        """
        stretch = 2 if self.latitude is None else 1  # Hammer's map is Lambert's, of halved longitudes
        east_of_centre = (np.asarray(longitude) - self.longitude + 180) % 360 - 180
        vectors = directions(east_of_centre / stretch, latitude)
        ahead, east, north = np.tensordot(_facing(0, self.latitude or 0), vectors, 1)
        with np.errstate(divide="ignore", invalid="ignore"):  # opposite the centre
            scale = np.degrees(np.sqrt(2 / (1 + ahead)))
            return stretch * scale * east, scale * north

    def locate(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Undo `project`.

        Parameters
        ----------
        x, y : ndarray

        Returns
        -------
        longitude, latitude : ndarray
            NaN beyond the map's edge.
        """
        stretch = 2 if self.latitude is None else 1
        east, north = np.radians(x) / stretch, np.radians(y)
        squared = east**2 + north**2
        squared = np.where(squared <= 4 / stretch, squared, np.nan)
        shrink = np.sqrt(1 - squared / 4)
        vectors = np.array([1 - squared / 2, shrink * east, shrink * north])
        longitude, latitude = angles(np.tensordot(_facing(0, self.latitude or 0).T, vectors, 1))
        return (stretch * longitude + self.longitude) % 360, latitude


def sky_around(longitude: Floats, latitude: Floats, frame: str) -> Sky:
    """The map that suits these positions: of their field, or of the whole sky, cut where they are fewest."""
    known = np.flatnonzero(np.isfinite(longitude))
    if not len(known):
        return Sky(frame)
    some = known[thinned(len(known), 20_000)]
    vectors = directions(longitude[some], latitude[some])
    centre = vectors.mean(axis=1)
    if (centre @ vectors).min() > np.linalg.norm(centre) * np.cos(np.radians(_WIDEST_FIELD)):
        return Sky(frame, *(round(float(angle), 3) for angle in angles(centre)))
    if frame == "galactic":
        return Sky(frame)  # as everyone draws it, around the Galactic centre
    centres = np.array([0, 30, 330, 60, 300, 90, 270, 120, 240])  # RA 0 is never near the edge
    from_edge = (longitude[some] - centres[:, None]) % 360 - 180
    return Sky(frame, float(centres[(np.abs(from_edge) < 10).sum(axis=1).argmin()]))
