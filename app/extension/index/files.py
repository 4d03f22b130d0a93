"""A drawer's place in the file or conversation that it was mined from."""

from itertools import count

import numpy as np

from app.contract.census import short_paths
from app.contract.records import file_name
from app.extension.index.catalog import Catalog
from app.matching.forms import compose


def places_in_file(catalog: Catalog, file: int) -> dict[int, int]:
    """The first slot of each of the file's drawers, in order, with its place from 1."""
    if file not in catalog.file_order:
        slots = np.flatnonzero(catalog["file"] == file)
        slots = slots[catalog["is_first"][slots]]
        slots = slots[catalog["part"][slots].argsort()]
        ordered, parts = slots.tolist(), catalog["part"][slots]
        # Notes and single messages have no part number, so their times decide.
        if (parts[1:] == parts[:-1]).any():
            keys = [catalog[name][slots].tolist() for name in ("part", "authored", "filed")]
            ids = map(catalog.drawer_ids.__getitem__, ordered)
            ordered = [key[-1] for key in sorted(zip(*keys, ids, ordered, strict=True))]
        catalog.file_order[file] = dict(zip(ordered, count(1)))
    return catalog.file_order[file]


def short_path(catalog: Catalog, file: int) -> str:
    """The shortest end of its path that no other file of its wing has. Never absolute."""
    wing, path = catalog.files.values[file]
    name, files = file_name(path) or "", catalog.files.values
    rivals = [
        files[other][1]
        for other in catalog.files_by_name.get(compose(name), ())
        if files[other][0] == wing and other != file and catalog.has_file(other)
    ]
    return short_paths([path, *rivals])[path] if rivals else name


def wings_of_file(catalog: Catalog, file: int) -> list[str]:
    """For a drawer with no wing: the wings of the other drawers from its file.

    A mine stores a file's real path, but a sweep may store a relative one, or one through a link.
    Files that have only the name in common may be the same file, or may not. Their wings come with
    an empty name, so that they can hide the drawer but never reveal it.
    """
    path = catalog.files.values[file][1]
    named = catalog.files_by_name.get(compose(file_name(path) or ""), ())
    stored = (catalog.files.values[other] for other in named if catalog.has_file(other))
    with_wing = [(wing, other_path) for wing, other_path in stored if wing]
    same_path = {wing for wing, other_path in with_wing if other_path == path}
    return sorted(same_path or {"", *(wing for wing, _ in with_wing)})
