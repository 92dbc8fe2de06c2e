"""The ways of choosing the threshold at which an object becomes a candidate."""

from dataclasses import dataclass

from pdfe.errors import InputError


@dataclass(frozen=True)
class BestJ:
    """Select where recall less the false positive rate is highest on held-out training rows (eq. 18).

    Examples
    --------
    >>> BestJ() == BestJ()
    True
    """


@dataclass(frozen=True)
class ForPurity:
    """Select as many objects as the test rows allow, for a list of at least this purity at the prior.

    Parameters
    ----------
    purity : float
        The share of the candidates that should be of the target class, above 0 and at most 1.

    Examples
    --------
    >>> ForPurity(0.9)
    ForPurity(purity=0.9)
    """

    purity: float

    def __post_init__(self) -> None:
        if not 0 < self.purity <= 1:
            raise InputError(f"Purity is a share between 0 and 1, such as 0.9 for 90%, not {self.purity}.")


@dataclass(frozen=True)
class AtThreshold:
    """Select where the density ratio reaches a threshold of your own.

    Parameters
    ----------
    threshold : float
        From 0 to 1. At 0.5 the target's density equals the other classes'.

    Examples
    --------
    >>> AtThreshold(0.7)
    AtThreshold(threshold=0.7)
    """

    threshold: float

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise InputError(f"A threshold on the ratio lies between 0 and 1, not {self.threshold}.")


Rule = BestJ | ForPurity | AtThreshold
