"""The zip itself: members in and out, with every limit checked before the work that it guards."""

import io
import zipfile

from palate import limits

MANIFEST = "palate.json"
MOST_MEMBERS = 50_000
UNIX = 3

Members = dict[str, bytes]


def pack(members: Members) -> bytes:
    """Zip the members with no time stamp or trace of the system, so that the same work gives the same file."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = UNIX
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def unpack(data: bytes, source: str) -> Members:
    limits.check(len(data), limits.UNPACKED_BYTES, "bytes", source)
    # zipfile builds an object for every entry of the directory before it can be asked how many there are.
    limits.check(data.count(b"PK\x01\x02"), MOST_MEMBERS, "parts", source)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = archive.infolist()
        _check_sizes(sum(entry.file_size for entry in entries), archive.getinfo(MANIFEST).file_size, source)
        if sum(entry.compress_size for entry in entries) > len(data):
            raise ValueError("members overlap")
        members = {entry.filename: _read(archive, entry) for entry in entries}
    check_limits(members, source)
    return members


def check_limits(members: Members, source: str) -> None:
    _check_sizes(sum(map(len, members.values())), len(members[MANIFEST]), source)
    cells = sum(separators(data) for name, data in members.items() if name.endswith(".csv"))
    limits.check(cells, 2 * limits.CELLS, "cells", source)


def separators(table: bytes) -> int:
    """Count a CSV's separators, as an upper bound on its cells."""
    return table.count(b",") + table.count(b"\n")


def _check_sizes(unpacked: int, manifest: int, source: str) -> None:
    limits.check(unpacked, limits.UNPACKED_BYTES, "bytes once unpacked", source)
    limits.check(manifest, limits.MANIFEST_BYTES, "bytes of settings", source)


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """No further than the stated size. zipfile keeps to that for these two methods, but not for bzip2 or LZMA."""
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{entry.filename} is compressed in an unknown way")
    with archive.open(entry) as member:
        return member.read(entry.file_size)
