import json
import zipfile
from contextlib import suppress
from functools import reduce
from io import BytesIO
from operator import getitem
from pathlib import Path

import numpy as np
import pytest

import pdfe
from pdfe.errors import InputError
from pdfe.storage.archive import VERSION, to_bytes
from tests.engine.saved_models.make import scores

PARTITION = ("fitted", "chains", 0, 1, "partitions", 0)
NODES = (*PARTITION, "tree", "nodes")
KERNELS = ("fitted", "iterations", -1)


class Opened:
    """A saved model, taken apart to be edited. A place is a path of keys into the model's description."""

    def __init__(self, content):
        with zipfile.ZipFile(BytesIO(content)) as archive:
            self.members = {name: archive.read(name) for name in archive.namelist()}
        self.description = json.loads(self.members["model.json"])

    def __getitem__(self, place):
        node = reduce(getitem, place, self.description["model"])
        return (
            np.load(BytesIO(self.members[node])) if isinstance(node, str) and node in self.members else node
        )

    def __setitem__(self, place, value):
        if isinstance(value, np.ndarray):
            np.save(stream := BytesIO(), value)
            self.members[value := "arrays/edited.npy"] = stream.getvalue()
        self[place[:-1]][place[-1]] = value

    def places(self, place=()):
        node = self[place]
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield (*place, key)
            yield from self.places((*place, key))

    def load(self, folder, compression=zipfile.ZIP_STORED):
        with zipfile.ZipFile(folder / "edited.pdfe", "w", compression) as archive:
            for name, content in (self.members | {"model.json": json.dumps(self.description)}).items():
                archive.writestr(name, content)
        return pdfe.load(folder / "edited.pdfe")


@pytest.fixture
def opened(model_named):
    return lambda name: Opened(to_bytes(model_named(name)))


def with_entry(index, value):
    def change(array):
        array[index] = value
        return array

    return change


@pytest.mark.parametrize(
    ("name", "place", "change", "cause"),
    [
        ("product_array", NODES, with_entry((0, 0), 10**6), "cut does not exist"),
        ("product_array", NODES, with_entry((0, 0), -1), "cut does not exist"),
        ("product_array", NODES, with_entry((0, 1), 10**6), "node that does not exist"),
        ("product_array", NODES, with_entry((0, 1), -(10**6)), "strip that does not exist"),
        ("product_array", NODES, with_entry((slice(None), 2), 0), "reached twice"),
        ("product_array", NODES, lambda nodes: nodes.astype(float), "holds float64, not int64"),
        ("product_array", NODES, lambda nodes: nodes[:, :2], "shape of nodes"),
        ("product_array", (*PARTITION, "tree", "depth"), 1, "deeper than"),
        ("product_array", (*PARTITION, "tree", "depth"), 10**12, "tree.depth"),
        ("product_array", (*PARTITION, "tree", "directions"), lambda old: old[:, :1], "shape of directions"),
        ("product_array", (*PARTITION, "curves", "offsets"), with_entry(1, 10**9), "offsets"),
        ("product_array", (*PARTITION, "tilts", "limits"), with_entry(0, np.nan), "NaN"),
        ("product_array", (*PARTITION, "frame", "given"), [5], "columns before it"),
        ("maxent", ("fitted", "curve", "table"), lambda table: table[:-3], "cells that its header says"),
        ("maxent", ("fitted", "curve", "table"), with_entry(-1, -1.0), "negative"),
        ("maxent", ("fitted", "curve", "table"), np.array([print]), "Python objects"),
        ("maxent", ("type",), "subprocess.Popen", "type must be one of"),
        ("maxent", ("fitted", "surprise"), 1, "'surprise' is unknown"),
        ("edr_published", (*KERNELS, "weights"), lambda weights: weights[1:], "shape of weights"),
        ("edr_published", (*KERNELS, "covariances"), np.negative, "no width"),
        ("classifier", ("settings", "prior"), 2, "settings.prior, 2 is not between 0 and 1"),
        ("classifier", ("settings", "prior"), 0, "prior"),
        ("classifier", ("fitted", "threshold"), "high", "threshold, expected a number, not 'high'"),
        ("classifier", ("fitted", "threshold"), "nan", "threshold, expected a finite number"),
        ("classifier", ("fitted", "target"), "PULSAR", "target"),
    ],
)
def test_an_impossible_model_is_refused_by_cause(tmp_path, opened, name, place, change, cause):
    file = opened(name)
    file[place] = change(file[place]) if callable(change) else change
    with pytest.raises(InputError, match=cause):
        file.load(tmp_path)


def test_version_1_is_checked_too(tmp_path):
    file = Opened((Path(__file__).parents[1] / "saved_models/classifier.pdfe").read_bytes())
    file["fields", "prior"] = 2
    with pytest.raises(InputError, match="prior, 2 is not between"):
        file.load(tmp_path)


@pytest.mark.parametrize("name", ["product_array", "edr_classifier"])
def test_whatever_field_is_changed_the_model_is_refused_or_scores(tmp_path, rows, model_named, name):
    content, rng, loaded = to_bytes(model_named(name)), np.random.default_rng(0), 0
    places = list(Opened(content).places())
    for index in rng.integers(len(places), size=150):
        file = Opened(content)
        old = file[places[index]]
        if isinstance(old, np.ndarray):
            changes = [old[1:], old[..., 1:], old[None], old[::-1], old * 1000, old * -1, old * 0]
        else:
            changes = [None, -1, 0, 3, 0.5, 10**30, "text", True, [], {}]
        file[places[index]] = changes[rng.integers(len(changes))]
        with suppress(InputError):
            assert not np.isnan(scores(file.load(tmp_path), rows[:20])).any(), places[index]
            loaded += 1
    assert 0 < loaded < 75


def test_any_damage_is_refused_or_harmless(tmp_path, model_named):
    content, path, refused = to_bytes(model_named("maxent")), tmp_path / "model", 0
    for position in range(0, len(content), len(content) // 60):
        flipped = content[:position] + bytes([content[position] ^ 0xFF]) + content[position + 1 :]
        for damaged in (content[:position], flipped):
            path.write_bytes(damaged)
            try:
                assert to_bytes(pdfe.load(path)) == content
            except InputError as error:
                assert "damaged" in str(error)
                refused += 1
    assert refused > 100


def test_a_compressed_model_loads_unless_it_would_fill_the_memory(tmp_path, opened):
    file = opened("maxent")
    assert file.load(tmp_path, zipfile.ZIP_DEFLATED).n_features_in_ == 1
    file.members["arrays/padding.npy"] = bytes(2**25)
    with pytest.raises(InputError, match="would unpack to"):
        file.load(tmp_path, zipfile.ZIP_DEFLATED)


def test_an_array_cannot_ask_for_more_memory_than_it_fills(tmp_path, opened):
    file, header = opened("maxent"), {"descr": "<f8", "fortran_order": False, "shape": (10**11,)}
    np.lib.format.write_array_header_1_0(stream := BytesIO(), header)
    file.members["arrays/0.npy"] = stream.getvalue()
    with pytest.raises(InputError, match="not as large as its header"):
        file.load(tmp_path)


def test_a_newer_file_asks_for_an_upgrade(tmp_path, opened):
    file = opened("maxent")
    file.description["version"] = VERSION + 1
    with pytest.raises(InputError, match="newer PDFe Explorer"):
        file.load(tmp_path)
