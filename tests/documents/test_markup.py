import pytest

from app.documents.markup import no_longer_holds
from tests.documents.reading import Read

TAGS = {
    "a list": ("---\ntags: [boat, sea/north]\n---\n", ["boat", "sea/north"]),
    "a block list": ("---\ntags:\n  - boat\n  - '#sea'\n---\n", ["boat", "sea"]),
    "one text": ("---\ntags: boat, sea\n---\n", ["boat", "sea"]),
    "an empty field": ("---\ntags:\n---\n", []),
    "in the text": ("#boat and #sea/north, (see #tide).", ["boat", "sea/north", "tide"]),
    "in a heading": ("## Plans #boat", ["boat"]),
    "above dashes": ("Intro\n\nPlans for 2025 #boat\n---\n", ["boat"]),
    "once in any case": ("#Boat #boat", ["Boat"]),
    "other scripts": ("#café #日記。", ["café", "日記"]),
    "not a heading": ("# Boat\n## Sea", []),
    "not an issue or a colour": ("See #12, #1a2b3c and #fff", []),
    "not an anchor": ("http://example.org/#boat and [a](#sea)", []),
    "not in code": ("`a #boat`\n```c\n#include <a.h>\n```\n#sea", ["sea"]),
    "not in a fence within a fence": ("````\n```\n#boat\n```\n````\n#sea", ["sea"]),
    "a fence with a language closes none": ("```\n```c\n#boat\n```\n#sea", ["sea"]),
    "after a fence with CRLF": ("```\r\n#boat\r\n```\r\n#sea\r\n", ["sea"]),
    "not a directive of C": ("    #include <stdio.h>", []),
    "far into the file": ("word " * 900 + "#boat", ["boat"]),
}
TITLES = {
    "front matter first": ("---\ntitle: Oars\n---\n# Sails", "Oars"),
    "quoted": ('---\ntitle: "Oars: a history"\n---\n', "Oars: a history"),
    "the first heading": ("Intro\n\n# Sails #\n\n# Oars", "Sails"),
    "a lower one that opens the file": ("## Sails\n\nText", "Sails"),
    "not a section's": ("A note on boats.\n\n## To do\n\nSails", None),
    "nor one below front matter": ("---\ntags: [boat]\n---\n## To do\n\nSails", None),
    "ending in a sharp": ("# Why we chose C#\n", "Why we chose C#"),
    "CRLF": ("# Sails\r\n\r\nText", "Sails"),
    "after a byte order mark": ("\ufeff# Sails\n\n## Oars", "Sails"),
    "underlined": ("Sails\n=====\n\nText\n\n## Oars", "Sails"),
    "not a comment in code": ("```sh\n# install\n```\n# Sails", "Sails"),
    "not a comment in front matter": ("---\n# optional\na: b\n---\n# Sails", "Sails"),
    "after broken front matter": ("---\ntitle: a: [\n---\n# Sails", "Sails"),
    "none": ("Only prose.", None),
}
STATUSES = {
    "front matter": ("---\nstatus: accepted\n---\nStatus: draft", "accepted"),
    "a section": ("# A\n\n## Status\n\nSuperseded by 4\n\n## Context", "Superseded by 4"),
    "a section with CRLF": ("## Status\r\n\r\nAccepted\r\n", "Accepted"),
    "an empty section": ("## Status\n\n## Context\n\nText", None),
    "a later line ends it": ("## Status\n\nAccepted\n\nSuperseded by 9\n\n## A", "Superseded by 9"),
    "a history": (
        "## Status\n- 2025-09-05 Proposed\n- 2025-09-12 Rejected",
        "- 2025-09-12 Rejected",
    ),
    "it ends another": ("## Status\nAccepted\nSupersedes 6\n## Why\nRejected: cron", "Accepted"),
    "other options": ("## Status\nAccepted\n\n**Rejected options**\n\nCron", "Accepted"),
    "not HTTP's": ("Status: 500 from the server", None),
    "a line": ("# A\nStatus: Accepted", "Accepted"),
    "in bold": ("- **Status:** **Accepted**", "Accepted"),
    "a table's row": ("| Status | Accepted |\n| Date | 2025-05-06 |", "Accepted"),
    "not a table's head": ("| Status | Meaning |\n|---|---|\n| 404 | Gone |", None),
    "not in code": ("# A\n```yaml\nstatus: 500\n```", None),
    "not in prose": ("The status: unknown", None),
}
DATES = {
    "front matter": ("---\ndate: 2025-05-06\n---\n", "front_matter"),
    "with a time": ("---\ncreated: 2025-05-06T23:30:00+02:00\n---\n", "front_matter"),
    "a wiki link": ('---\ncreated: "[[2025-05-06]]"\n---\n', "front_matter"),
    "a line": ("# A\n\nDate: 2025-05-06\n", "text"),
    "in bold": ("* **Date**: 6 May 2025\n", "text"),
    "in words": ("Decided: May 6th, 2025\n", "text"),
    "German": ("Datum: 06.05.2025\n", "text"),
    "a section": ("## Date\n\n2025-05-06\n", "text"),
    "a table's row": ("| Date | 2025-05-06 |\n", "text"),
    "a table's first row": ("| Date | 2025-05-06 |\n|---|---|\n", "text"),
    "after a placeholder": ("---\ndate: TBD\n---\nDate: 2025-05-06\n", "text"),
    "a placeholder": ("Date: YYYY-MM-DD\n", None),
    "only a year": ("---\ndate: 2025\n---\n", None),
    "a day that does not exist": ("Date: 2025-02-30\n", None),
    "day and month could be swapped": ("Date: 5/6/2025\n", None),
    "a due date": ("Due date: 2025-05-06\n", None),
    "another field": ("---\nlast_seen: 2025-05-06\n---\n", None),
    "an example in code": ("```yaml\ndate: 2025-05-06\n```\n", None),
}
STORED = {
    "the mtime": ({"content_date": "2026-02-03", "content_date_source": "mtime"}, (None, None)),
    "an older core's mtime": ({"content_date": "2026-02-03"}, (None, None)),
    "an older core's other date": ({"content_date": "2024-01-02"}, ("2024-01-02", "text")),
    "its folders": ({"name": "2024/01/02.md"}, ("2024-01-02", "name")),
    "an ambiguous name": ({"name": "04-03-2024.md"}, (None, None)),
    "the file's name": ({"name": "standup_2024-01-02.md"}, ("2024-01-02", "name")),
}


@pytest.mark.parametrize(("text", "tags"), TAGS.values(), ids=TAGS)
def test_tags(text, tags):
    assert list(Read(text).gist.tags) == tags


@pytest.mark.parametrize(("text", "title"), TITLES.values(), ids=TITLES)
def test_title(text, title):
    assert Read(text).title == title


@pytest.mark.parametrize(("text", "status"), STATUSES.values(), ids=STATUSES)
def test_status(text, status):
    assert Read(text).status == status


@pytest.mark.parametrize(("text", "source"), DATES.values(), ids=DATES)
def test_stated_date(text, source):
    assert Read(f"{text}\n# Body").dating_at("Body") == (source and "2025-05-06", source)


@pytest.mark.parametrize(("stored", "dating"), STORED.values(), ids=STORED)
def test_date_that_the_core_stored(stored, dating):
    assert Read("Body", **stored).dating_at("Body") == dating


@pytest.mark.parametrize(
    ("line", "day", "is_its_own"),
    [
        ("Notes of the meeting of 2024-05-17", "2024-05-17", True),
        ("Expiry date: 2024-05-17", "2024-05-17", False),
        ("We pin API version 2020-08-27.", "2020-08-27", False),
        ('```json\n{"since": "2012-10-17"}\n```', "2012-10-17", False),
        ("The eclipse is on 2031-05-21.", "2031-05-21", False),
    ],
)
def test_a_date_that_the_core_found_counts_unless_it_is_about_another_day(line, day, is_its_own):
    read = Read(f"# A\n\n{line}\n\nBody", content_date=day, content_date_source="body")
    assert read.dating_at("Body")[0] == (day if is_its_own else None)


@pytest.mark.parametrize(
    ("status", "has_ended"),
    [
        ("~~Accepted~~ Superseded by ADR 9", True),
        ("- 2025-09-12 Rejected", True),
        ("Partly superseded by 7", False),
        ("Accepted. Supersedes 4", False),
    ],
)
def test_which_statuses_end_a_record(status, has_ended):
    assert no_longer_holds(status) is has_ended
