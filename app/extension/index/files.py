"""A drawer's place in the file or conversation that it was mined from."""

import numpy as np

from app.contract.records import file_name, path_parts
from app.extension.index.catalog import Catalog
from app.matching.forms import compose


def places_in_file(catalog: Catalog, file: int) -> dict[int, int]:
    """The first slot of each of the file's drawers, in order, with its place from 1."""
    if file not in catalog.file_order:
        slots = np.flatnonzero((catalog["file"] == file) & catalog["is_first"])
        # Notes and single messages have no part number, so their times decide.
        keys = [catalog[name][slots].tolist() for name in ("part", "authored", "filed")]
        ids = [catalog.drawer_ids[slot] for slot in slots]
        ordered = sorted(zip(*keys, ids, slots.tolist(), strict=True))
        catalog.file_order[file] = {key[-1]: place for place, key in enumerate(ordered, 1)}
    return catalog.file_order[file]


def short_path(catalog: Catalog, file: int) -> str:
    """The shortest end of its path that no other file of its wing has. Never absolute."""
    wing, path = catalog.files.values[file]
    parts = path_parts(path)
    rivals = [
        path_parts(catalog.files.values[other][1])
        for other in catalog.files_by_name.get(compose(parts[-1]), ())
        if other != file and catalog.files.values[other][0] == wing and catalog.has_file(other)
    ]
    length = 1
    while length < len(parts) and any(rival[-length:] == parts[-length:] for rival in rivals):
        length += 1
    ending = parts[-length:]
    return "/".join(ending[1:] if length > 1 and ending[0].endswith(":") else ending)  # no C:


def wings_of_file(catalog: Catalog, file: int) -> list[str]:
    """For a drawer with no wing: the wings of the other drawers from its file.

    A mine stores a file's real path, but a sweep may store a relative one, or one through a link.
    Files that have only the name in common may be the same file, or may not. Their wings come with
    an empty name, so that they can hide the drawer but never reveal it.
    """
    path = catalog.files.values[file][1]
    named = catalog.files_by_name.get(compose(file_name(path) or ""), ())
    others = [catalog.files.values[other] for other in named if catalog.has_file(other)]
    with_wing = [(wing, other_path) for wing, other_path in others if wing]
    same_path = {wing for wing, other_path in with_wing if other_path == path}
    return sorted(same_path or {"", *(wing for wing, _ in with_wing)})
