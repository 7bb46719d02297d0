"""Whatever a file holds, it gives a usable project or one sentence that names it."""

import copy
import io
import random
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pytest

from palate import InputError, limits, storage
from tests.storage.files import MANIFEST, assert_same, fixture, npy, opened, use, zipped

WHOLE = fixture(storage.FORMAT_VERSION).read_bytes()
DAMAGED = r"^beef\.palate is damaged, or is not a saved Palate study\. Open another copy of it\.$"
SUITE = "analyses/0"
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    2,
    10**400,
    0.5,
    float("nan"),
    "",
    "x",
    "study",
    "tree",
    "flavour",
    [],
    {},
    [[]],
]


def attempt(data):
    try:
        return storage.from_bytes(data, "beef.palate")
    except InputError as error:
        assert str(error).startswith("beef.palate ")
        return None


def replaced(name, change):
    manifest, members = opened(WHOLE)
    return zipped(manifest, members | {name: change(members[name])})


def with_array(name, change):
    return replaced(f"{SUITE}/{name}.npy", lambda data: npy(change(np.load(io.BytesIO(data)))))


def with_manifest(change):
    manifest, members = opened(WHOLE)
    change(manifest)
    return zipped(manifest, members)


FAULTS = {
    "empty": lambda: b"",
    "a table": lambda: b"consumer,product,liking\n",
    "cut short": lambda: WHOLE[:-200],
    "another zip": lambda: zipped([], {}),
    "version 0": lambda: with_manifest(lambda manifest: manifest.update(format_version=0)),
    "a lost setting": lambda: with_manifest(lambda manifest: manifest["project"]["settings"].pop("kernel")),
    "a bad setting": lambda: with_manifest(
        lambda manifest: manifest["project"]["settings"].update(degree=99)
    ),
    "lost rows": lambda: replaced("study/ratings.csv", lambda data: data[: data.rindex(b"\n", 0, -1) + 1]),
    "an unknown product": lambda: replaced(
        "study/ratings.csv", lambda data: data.replace(b"B001", b"B999", 1)
    ),
    "a pickle": lambda: with_array("ranker_weights", lambda array: array.astype(object)),
    "a lost consumer": lambda: with_array("ranker_weights", lambda array: array[1:]),
    "a gap": lambda: with_array("cluster_scores", lambda array: array * np.nan),
    "an unknown segment": lambda: with_array("segment_of", lambda array: array - 1),
    "a vast empty array": lambda: with_array("ranker_features", lambda _: np.zeros((10**12, 0))),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_damaged_file_is_refused_by_name(fault):
    with pytest.raises(InputError, match=DAMAGED):
        storage.from_bytes(FAULTS[fault](), "beef.palate")


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "none.palate", tmp_path):
        with pytest.raises(InputError, match=f"{path.name} cannot be opened"):
            storage.load(path)


def test_changed_bytes_are_refused_or_change_nothing():
    rng, whole, refused = random.Random(0), storage.from_bytes(WHOLE), 0
    for _ in range(80):
        data, at = bytearray(WHOLE), rng.randrange(len(WHOLE))
        data[at : at + rng.choice([1, 1, 1, 50])] = rng.randbytes(rng.choice([0, 1, 1, 1, 8]))
        if project := attempt(bytes(data)):
            assert_same(project, whole)
        refused += project is None
    assert 40 < refused < 80


def places(value):
    """Every container of a manifest, with each key into it."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def mutate_manifest(manifest, members, rng):
    everywhere = list(places(manifest))
    (holder, key), (other, its_key) = rng.choices(everywhere, k=2)
    holder[key] = copy.deepcopy(rng.choice([rng.choice(ODD_VALUES), other[its_key]]))
    if rng.random() < 0.2:
        del holder[key]


def mutate_array(manifest, members, rng):
    name = rng.choice([name for name in members if name.endswith(".npy")])
    array = np.load(io.BytesIO(members[name]))
    changes = [array[1:], array[:0], array.T, array[None], array[::-1], array * -1, array * 0, array + 10**6]
    members[name] = npy(rng.choice([*changes, array.astype(rng.choice("?if")), array * 1e300, np.float64(1)]))


def mutate_table(manifest, members, rng):
    name = rng.choice([name for name in members if name.endswith(".csv")])
    rows = [line.split(b",") for line in members[name].split(b"\n")]
    row = rng.choice(rows)
    row[rng.randrange(len(row))] = rng.choice(
        [b"", b"x", b"inf", b"-5", b"1e300", b'"', b"\\", b"1,2", rows[1][0]]
    )
    members[name] = b"\n".join(b",".join(row) for row in rows)


@pytest.mark.parametrize("mutate", [mutate_manifest, mutate_array, mutate_table])
@pytest.mark.long
def test_a_well_formed_file_with_altered_contents_is_refused_or_usable(mutate):
    outcomes = set()
    for seed in range(12):
        manifest, members = opened(WHOLE)
        mutate(manifest, members, random.Random(seed))
        if project := attempt(zipped(manifest, members)):
            use(project)
        outcomes.add(project is None)
    assert outcomes == {True, False}


def swelling(stream, method, stated):
    """A zip whose manifest is an already compressed stream, with any stated size."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(MANIFEST, stream)
    data = bytearray(buffer.getvalue())
    for start in (8, data.rindex(b"PK\x01\x02") + 10):
        struct.pack_into("<H", data, start, method)
        struct.pack_into("<I", data, start + 14, stated)
    return bytes(data)


CAPPED = """
import resource, sys
from palate import InputError, storage
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**28, in_use + 2**28))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        storage.load(path)
    except InputError as error:
        print(type(error.__cause__).__name__, error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_small_files_that_swell_to_gigabytes_are_refused_under_a_cap(tmp_path):
    packer = zlib.compressobj(wbits=-15)
    megabyte = packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH)
    stream = megabyte * 3072 + packer.flush()
    manifest, members = opened(WHOLE)
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (2**30,)})
    padded = copy.deepcopy(manifest)
    padded["project"]["study"]["ratings"].update(rows=10**6, columns=dict.fromkeys(range(5000), "float64"))
    files = {
        "honest": (swelling(stream, zipfile.ZIP_DEFLATED, 3 * 2**30), "bytes once unpacked"),
        "lying": (swelling(stream, zipfile.ZIP_DEFLATED, 100), "damaged"),
        "bzip2": (zipped(manifest, members, zipfile.ZIP_BZIP2), "damaged"),
        "array": (zipped(manifest, members | {f"{SUITE}/ranker_weights.npy": header.getvalue()}), "damaged"),
        "padded": (zipped(padded, members | {"study/ratings.csv": b"1\n" * 10**6}), "damaged"),
        "commas": (zipped(manifest, {"a.csv": b"," * (2 * limits.CELLS + 1)}, zipfile.ZIP_DEFLATED), "cells"),
    }
    for name, (data, _) in files.items():
        (tmp_path / name).write_bytes(data)
    ran = subprocess.run([sys.executable, "-c", CAPPED, *files], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert "MemoryError" not in ran.stdout
    for line, (name, (_, cause)) in zip(ran.stdout.splitlines(), files.items(), strict=True):
        assert name in line and cause in line
