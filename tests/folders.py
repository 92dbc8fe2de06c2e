"""Catalogues that are folders."""

import numpy as np
from astropy.io import fits


def write_hats(rows, folder):
    """A HATS collection: the objects in two tiles, their records, and a margin that repeats some."""
    (folder / "collection.properties").write_text("#HATS Collection\nhats_primary_table_url=objects\n")
    for name, kind, part in (("objects", "object", rows), ("margin", "margin", rows[:2])):
        (tiles := folder / name / "dataset" / "Norder=1" / "Dir=0").mkdir(parents=True)
        part[: len(part) // 2].to_parquet(tiles / "Npix=44.parquet", index=False)
        part[len(part) // 2 :].to_parquet(tiles / "Npix=45.parquet", index=False)
        part[:1].to_parquet(folder / name / "dataset" / "data_thumbnail.parquet", index=False)
        part[:0].to_parquet(folder / name / "dataset" / "_common_metadata", index=False)
        (folder / name / "hats.properties").write_text(f"obs_collection={name}\ndataproduct_type={kind}\n")
        (folder / name / "partition_info.csv").write_text("Norder,Npix\n1,44\n1,45\n")
        fits.BinTableHDU(np.zeros(12, [("T", int)])).writeto(folder / name / "point_map.fits")
