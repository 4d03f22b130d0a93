from datetime import date, timedelta

import pytest

from tests.documents.reading import Read

HEADINGS = {
    "ISO": ("## 2025-03-14", True),
    "with a weekday": ("## Friday, 14 March 2025", True),
    "with a subject": ("## 2025-03-14: the regatta", True),
    "after a subject": ("## Standup 2025-03-14", True),
    "a release": ("## [1.2.0] - 2025-03-14", True),
    "a link": ("## [[2025-03-14]]", True),
    "German": ("## Freitag, 14. März 2025", True),
    "Japanese": ("## 2025年3月14日", True),
    "American": ("## 3/14/2025", True),
    "in an outline": ("- ## [[Mar 14th, 2025]]", True),
    "with a short year": ("## 3/14/25", True),
    "CRLF": ("## 2025-03-14\r", True),
    "a line by itself": ("2025-03-14", True),
    "a line in bold": ("**March 14, 2025**", True),
    "underlined": ("1.2.0 (2025-03-14)\n------------------", True),
    "a line above a separator": ("2025-03-14\n---", True),
    "a release with a short underline": ("[1.2.0] - 2025-03-14\r\n---\r\n\r\n### Fixed", True),
    "a sentence above a separator": (f"The bill dated 2025-03-14 is paid.\n{'-' * 40}", False),
    "after one that is underlined with tildes": ("Fixes\n~~~~~\n\n## 2025-03-14", True),
    "a deadline": ("## Migrate by 2025-03-14", False),
    "a day to come": ("## Launch 2031-03-14", False),
    "a version": ("## 3.14.2", False),
    "a sentence": ("We met on 2025-03-14", False),
    "in code": ("```\n## 2025-03-14\n```", False),
    "in code between tildes": ("~~~\n2025-03-14\n~~~", False),
}
# The file's own date, and each heading with the day of the text below it. It was saved in 2026-02.
YEARS = {
    "oldest first": (
        "2024-11-02",
        {"Nov 2": "2024-11-02", "Dec 30": "2024-12-30", "Jan 4": "2025-01-04"},
    ),
    "newest first": (
        "2024-11-02",
        {"Jan 4": "2025-01-04", "Dec 30": "2024-12-30", "Nov 2": "2024-11-02"},
    ),
    "dated by its last entry": (
        "2025-01-04",
        {"Jan 4": "2025-01-04", "Dec 30": "2024-12-30", "Nov 2": "2024-11-02"},
    ),
    "a slip in the order": (
        "2025-03-01",
        {
            "Mar 1": "2025-03-01",
            "Mar 9": "2025-03-09",
            "Mar 7": "2025-03-07",
            "Apr 2": "2025-04-02",
        },
    ),
    "a slip at New Year": (
        "2024-12-20",
        {
            "Dec 20": "2024-12-20",
            "Jan 2": "2025-01-02",
            "Dec 31": "2024-12-31",
            "Jan 9": "2025-01-09",
        },
    ),
    "a long pause": (
        "2025-01-05",
        {
            "Jan 5": "2025-01-05",
            "Jan 9": "2025-01-09",
            "Oct 1": "2025-10-01",
            "Oct 3": "2025-10-03",
        },
    ),
    "a leap day": ("2024-02-27", {"Feb 27": "2024-02-27", "Feb 29": "2024-02-29"}),
    "one heading has a year": (
        None,
        {"Dec 30": "2022-12-30", "Jan 4, 2023": "2023-01-04", "Feb 1": "2023-02-01"},
    ),
    "nothing gives a year": (None, {"Mar 1": None, "Mar 9": None}),
}


def days_under(headings, own=None, name="log.md"):
    entries = (f"### {heading}\n\nEntry {n}.\n" for n, heading in enumerate(headings))
    read = Read((f"---\ndate: {own}\n---\n" if own else "") + "\n".join(entries), name)
    return [read.dating_at(f"Entry {n}.")[0] for n in range(len(headings))]


@pytest.mark.parametrize(("heading", "is_dated"), HEADINGS.values(), ids=HEADINGS)
def test_a_heading_dates_what_is_below_it(heading, is_dated):
    dating = Read(f"Intro\n\n{heading}\n\nBody").dating_at("Body")
    assert dating == (("2025-03-14", "heading") if is_dated else (None, None))


@pytest.mark.parametrize(("own", "days"), YEARS.values(), ids=YEARS)
def test_a_heading_takes_its_year_from_the_order(own, days):
    assert days_under(list(days), own) == list(days.values())


@pytest.mark.parametrize("way", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize("step", [1, 6, 30, 91])
def test_a_log_of_more_than_two_years(way, step):
    days = [date(2023, 7, 25) + timedelta(days=n) for n in range(0, 800, step)]
    headings = [f"{day:%B} {day.day}" for day in days[::way]]
    assert days_under(headings, days[0]) == list(map(str, days[::way]))


def test_the_year_may_be_in_the_name_of_the_file():
    assert days_under(["Mar 1", "Apr 9"], name="log-2022.md") == ["2022-03-01", "2022-04-09"]


def test_the_year_may_be_in_a_heading_above():
    read = Read(
        "# 2024\n## Mar 1\nOne\n# 2021\n## April\n### Apr 2\nTwo\n# May 2019\n## May 3\nSix"
    )
    days = [read.dating_at(words)[0] for words in ("One", "Two", "Six")]
    assert days == ["2024-03-01", "2021-04-02", "2019-05-03"]


def test_a_date_holds_for_lower_headings_and_ends_at_an_equal_one():
    read = Read("Date: 2020-01-01\n\nOne\n## 2025-03-14\n### Lunch\nTwo\n## Ideas\nSix")
    days = [read.dating_at(words)[0] for words in ("One", "Two", "Six")]
    assert days == ["2020-01-01", "2025-03-14", "2020-01-01"]


@pytest.mark.parametrize("dashes", [3, 4, 40])
@pytest.mark.parametrize(
    "above",
    ["ok", "Ship it by 2025-06-01", "That was it.", "A line that\nends", "Paid\non 2024-11-02 too"],
)
def test_a_separator_does_not_end_an_entry(above, dashes):
    read = Read(f"## 2025-03-14\n\n{above}\n{'-' * dashes}\nMore")
    assert read.dating_at("More")[0] == "2025-03-14"


def test_an_entry_for_a_whole_month_does_not_have_the_day_of_the_file():
    read = Read("---\ndate: 2024-01-05\n---\n## January 2024\nOne\n## June 2025\nTwo")
    assert read.dating_at("Two") == (None, None)


LOGS = {
    "a list": "- {}: {} was a long day\n",
    "bold in a list": "* **{}** {} was a long day\n",
    "jrnl": "[{} 21:00] {} was a long day\n\n",
    "org-mode": "*** {} Monday\n{} was a long day\n",
    "a date in each section": "## Review\n\n**Date:** {}\n\n{} was a long day\n\n",
}


@pytest.mark.parametrize("entry", LOGS.values(), ids=LOGS)
def test_a_log_needs_no_dated_headings(entry):
    days = {"One": "2025-01-07", "Two": "2025-05-13", "Six": "2025-10-02"}
    text = "# Log\n\n" + "".join(entry.format(day, word) for word, day in days.items())
    read = Read(text, content_date="2025-01-07", content_date_source="body")
    assert {word: read.dating_at(word)[0] for word in days} == days


def test_a_timeline_in_a_report_has_the_reports_date():
    timeline = "## Timeline\n\n- 2025-03-01 It broke\n- 2025-03-02 It was mended\n\n## Cause\n\n"
    read = Read(f"# Outage\n\nDate: 2025-03-20\n\n{timeline}{'The disk was full. ' * 9}")
    assert read.dating_at("mended") == ("2025-03-20", "text")


def test_one_clear_date_settles_the_order_of_day_and_month_for_its_file():
    assert days_under(["25/03/2025", "04/05/2025"])[1] == "2025-05-04"
    assert days_under(["03/25/2025", "04/05/2025"])[1] == "2025-04-05"
    assert days_under(["03/02/2025", "04/05/2025"], own="2025-01-01") == [None, None]


@pytest.mark.parametrize("heading", ["Next meeting: 2025-02-17", "Home Assistant 2024.3.1"])
def test_a_heading_that_only_mentions_a_day_leaves_the_files_own(heading):
    assert days_under([heading], own="2025-02-10") == ["2025-02-10"]


def test_what_stands_outside_the_entries_does_not_get_the_date_of_the_first():
    text = "## Unreleased\nOne\n## 1.2 - 2025-05-04\nTwo\n## 1.1 - 2024-11-20\nSix"
    read = Read(text, content_date="2025-05-04", content_date_source="body")
    assert read.dating_at("One") == (None, None)


def test_an_mtime_that_was_set_back_rules_no_heading_out():
    read = Read("## 2025-03-14\nOne", source_mtime=1, filed_at="2026-01-01T00:00:00")
    assert read.dating_at("One") == ("2025-03-14", "heading")
