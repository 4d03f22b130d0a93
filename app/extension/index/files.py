"""A drawer's place in the file or conversation that it was mined from."""

import numpy as np

from app.contract.records import path_parts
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
        for other in catalog.files_by_name[compose(parts[-1])]
        if other != file and catalog.files.values[other][0] == wing and catalog.rows_in_file[other]
    ]
    length = 1
    while length < len(parts) and any(rival[-length:] == parts[-length:] for rival in rivals):
        length += 1
    ending = parts[-length:]
    return "/".join(ending[1:] if length > 1 and ending[0].endswith(":") else ending)  # no C:
