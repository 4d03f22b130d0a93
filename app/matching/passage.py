"""Which part of a long text to show for a query in plain words."""

import re
from collections import Counter
from itertools import islice

PASSAGE_CHARS = 250
MAX_WORDS = 30
MAX_OCCURRENCES = 500

# In scripts without spaces, two characters stand in for a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{2}|\w{3,}")


def best_passage(text: str, query: str, start: int, end: int) -> int:
    """The middle of the passage in `text[start:end]` that has most of the query's rare words."""
    words = sorted(set(_WORD.findall(query)), key=lambda word: (-len(word), word))[:MAX_WORDS]
    pattern = re.compile("|".join(map(re.escape, words)) or "(?!)", re.IGNORECASE)
    found = list(islice(pattern.finditer(text, start, end), MAX_OCCURRENCES))
    counts = Counter(match[0].lower() for match in found)
    best_weight, middle = 0.0, start + PASSAGE_CHARS // 2
    for index, first in enumerate(found):
        near = [m for m in found[index : index + 50] if m.end() <= first.start() + PASSAGE_CHARS]
        weight = sum(len(word) / counts[word] for word in sorted({m[0].lower() for m in near}))
        if weight > best_weight:
            best_weight, middle = weight, (first.start() + near[-1].end()) // 2
    return middle
