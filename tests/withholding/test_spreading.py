"""Wherever the core's own chunkers cut a table or an exchange, all of it is withheld."""

import random
import re
import string

import pytest
from mempalace.convo_miner import chunk_exchanges
from mempalace.miner import chunk_text

from app.withholding.policy import Withholding
from app.withholding.spreading import marks_of, spread

TABLES = {  # each as its heading, and the form of a row
    "markdown": ("| Site | User | Password |\n|---|---|---|\n", "| {} | {} | {} |\n"),
    "no outer bars": ("Site | User | Password\n--- | --- | ---\n", "{} | {} | {}\n"),
    "password first": ("| **Password** | Site | User |\n|:--|:--|:--|\n", "| {2} | {0} | {1} |\n"),
    "csv": ('"Account","Login Name","Password"\r\n', '"{}","{}","{}"\r\n'),
    "csv with spaces": ("site, user, password\n", "{}, {}, {}\n"),
    "csv with an empty column": ("site,user,login_password,\n", "{},{},{},\n"),
    "csv with notes of several lines": (
        "site,user,password,note\n",
        '{},{},{},"codes are in the safe\nask ""Anna"" first\n\nrenew it yearly"\n',
    ),
    "other headings have signs": (
        "| Site & URL | Nom d'utilisateur / e-mail | Password | 2FA? |\n|---|---|---|---|\n",
        "| {} | {} | {} | yes |\n",
    ),
    "emoji": ("| 🌐 Site | 👤 User | 🔑 Password/PIN: |\n|---|---|---|\n", "| {} | {} | {} |\n"),
    "in a callout": ("> | Site | User | Password |\n> |---|---|---|\n", "> | {} | {} | {} |\n"),
    "csv whose headings have signs": ("site,user / e-mail,password,2FA?\n", "{},{},{},yes\n"),
    "german": ("Seite;Benutzer;Passwort\n", "{};{};{}\n"),
    "turkish capitals": ("SİTE;KULLANICI;ŞİFRE\n", "{};{};{}\n"),
    "html in turkish capitals": (
        "<table>\n<tr>\n<th>SİTE</th>\n<th>KULLANICI</th>\n<th>ŞİFRE</th>\n</tr>\n",
        "<tr>\n<td>{}</td>\n<td>{}</td>\n<td>{}</td>\n</tr>\n",
    ),
    "tabs": ("site\tuser\tpassword\n", "{}\t{}\t{}\n"),
    "aligned": ("SITE      USER    PASSWORD\n", "{}   {}    {}\n"),
    "database": ("+--+--+--+\n| site | user | password |\n+--+--+--+\n", "| {} | {} | {} |\n"),
    "insert": ("INSERT INTO logins (site, name, password) VALUES\n", "('{}', '{}', '{}'),\n"),
    "insert on one line": (
        "INSERT INTO `logins` (`password`,`site`,`name`) VALUES ",
        "('{2}','{0}','{1}'),",
    ),
    "an insert for each row": (
        "",
        "INSERT INTO logins (site, name, password) VALUES ('{}', '{}', '{}');\n",
    ),
    "insert with comments and blank lines": (
        "INSERT INTO logins (site, name, pass)\n            VALUES\n",
        "\n  -- One more\n  ('{}', N'{}', crypt('{}', gen_salt('bf'))),\n",
    ),
    "insert in a tool's output": (
        "→ 1\tINSERT INTO logins (site, name, password)\n→ 2\tVALUES\n",
        "→ 3\t  ('{}', '{}', '{}'),\n",
    ),
    "copy": ("COPY public.logins (site, name, password) FROM stdin;\n", "{}\t{}\t{}\n"),
    "html": (
        "<table>\n<tr>\n<th>Site</th>\n<th>User</th>\n<th>Password</th>\n</tr>\n",
        "<tr>\n<td>{}</td>\n<td>{}</td>\n<td>{}</td>\n</tr>\n",
    ),
}
AFTERWARDS = "\n\n" + "Plain words follow here. " * 100 + "FINIS"
MORE_TURNS = "\n\n> And what is the next thing to do?\nNEXT, of course." * 2


def served(text, *, as_conversation, name="a.md"):
    chunks = chunk_exchanges(text) if as_conversation else chunk_text(text, "a.md")
    labels = {
        "source_file": "a.jsonl" if as_conversation else name,
        "ingest_mode" if as_conversation else "line_start": "convos",
    }
    drawers = [(one["content"], labels | {"chunk_index": one["chunk_index"]}) for one in chunks]
    own = [Withholding([], enabled=True).reason(*drawer) for drawer in drawers]
    marks = [marks_of(*drawer, reason) for drawer, reason in zip(drawers, own, strict=True)]
    verdicts = zip(drawers, own, spread(marks), strict=True)
    return "".join(text for (text, _), *reasons in verdicts if not any(reasons))


@pytest.mark.parametrize("as_conversation", [False, True])
@pytest.mark.parametrize("form", TABLES)
def test_no_password_of_a_table_is_served(form, as_conversation):
    heading, row = TABLES[form]
    chance = random.Random(form)
    for offset in range(0, 820, 13):
        passwords = [
            "".join(chance.choices(string.ascii_letters + "123#,;", k=14)) for _ in range(40)
        ]
        rows = (row.format(f"site{n}.org", f"kim{n}", one) for n, one in enumerate(passwords))
        table = heading + re.sub(r"\),\s*\Z", ");", "".join(rows))  # an INSERT ends so
        text = f"{('Some words. ' * 70)[:offset]}\n\n{table}{AFTERWARDS}"
        if as_conversation:
            text = f"> Please list all of my logins.\n{text}{MORE_TURNS}"
        found = served(text, as_conversation=as_conversation)
        assert "FINIS" in found and not any(one in found for one in passwords), offset


@pytest.mark.parametrize(
    "text",
    [
        "| Site | Password changed |\n|---|---|\n" + "| example.org | 2025-01-01 |\n" * 80,
        "def connect(\n    host, user, password,\n" + "    port, database, timeout,\n" * 80,
        "You need a name, password, and luck.\n" + "First, ask, and then, wait.\n" * 80,
        'run("INSERT INTO users (name, password) VALUES (?, ?)", (name, digest))\n' * 80,
        "INSERT INTO users (name, password) VALUES ('kim', 'changeme');\n"
        + "INSERT INTO goods VALUES ('nail', 2);\n" * 80,
    ],
    ids=["dates of changes", "code", "prose", "SQL in code", "SQL with a placeholder"],
)
def test_what_only_looks_like_such_a_table_is_served(text):
    assert len(served(text, as_conversation=False)) >= len(text.strip())


@pytest.mark.parametrize("turn", ["pin SECRET", "SECRET words. " * 150, "\nSECRET\n\nSECRET"])
@pytest.mark.parametrize("reply", ["ok", "It says:\n> SECRET quoted\nSECRET " * 60])
def test_an_opted_out_exchange_is_withheld_and_the_next_is_not(turn, reply):
    text = f"> What comes first today?\n{'Plain words. ' * 90}\n\n> [no-memory]\n{turn}\n{reply}"
    found = served(text.strip() + MORE_TURNS, as_conversation=True)
    assert "SECRET" not in found and "What comes first" in found and found.count("NEXT") == 2


@pytest.mark.parametrize(
    ("statement", "is_served"),
    [
        ("INSERT INTO t (name, password) VALUES ('kim', 'marmalade');", False),
        ("insert into t (a, pwd, b) values (now(), '', 1), (f(1, 2), 'it''s, mine', 2)", False),
        ("COPY t (id, password) FROM stdin;\n1\tmarmalade\n\\.\n", False),
        ("INSERT INTO t (name, password) VALUES ('marmalade29', :password);", True),
        ("run(\"INSERT INTO t (role, password) VALUES ('admin', ?)\", ('kim', 'hashed'))", True),
        ("INSERT [Users] ([Id], [Password]) VALUES (1, N'marmalade')", False),
        ('INSERT INTO t (id, password) VALUES (1, MD5("marmalade"))', False),
        ("INSERT INTO `app_users` VALUES (1,'kim','Tulip2931xq');", False),
        ("INSERT INTO users VALUES (1,'kim','kim@example.org','2025-01-01');", True),
        ("INSERT INTO t (name, password) VALUES ('O\\'Brien', 'marmalade');", False),
        ("INSERT INTO t (name, password) VALUES ('kim', :'from_the_vault');", True),
        ("INSERT INTO products VALUES (1,'Tulip2931xq');", True),
        ("INSERT INTO t (name, bypass) VALUES ('kim', 'marmalade');", True),
        ("log_in(name, password)\nvalues = pair('kim', 'marmalade')", True),
        ("INSERT INTO t (name, password_changed) VALUES ('kim', '2025-01-01');", True),
    ],
)
def test_a_statement_is_judged_by_its_password_column(statement, is_served):
    assert Withholding([], enabled=True).hides(statement) != is_served


def test_blank_lines_between_rows_do_not_end_a_csv_file_of_passwords():
    rows = ["site,user,password", *(f"site{n}.org,kim,plain{n}word" for n in range(90))]
    assert served("\n\n".join(rows), as_conversation=False, name="export.csv") == ""


def test_a_quotation_mark_in_a_password_does_not_hide_the_heading():
    rows = (f'site{n}.org,kim,plain{n}word"\n' for n in range(90))
    assert served("site,user,password\n" + "".join(rows), as_conversation=False) == ""


def test_a_note_longer_than_a_drawer_does_not_end_a_csv_file_of_passwords():
    rows = [f"site{n}.org,kim,plain{n}word," for n in range(90)]
    rows[40] += '"' + "A line of the note\n" * 150 + '"'
    text = "\n".join(["site,user,password,note", *rows])
    assert served(text, as_conversation=False, name="Export.CSV") == ""


QUOTING_EXCHANGES = {
    "the turn ends in a quotation": "SECRET letter.\n\n> SECRET first line\nThat means SECRET.",
    "a long turn does": f"{'SECRET words. ' * 90}End.\n\n> SECRET line\nThat means SECRET.",
    "one of several lines": "A\nB SECRET.\n\n> SECRET one\n> SECRET two\nThat means SECRET.",
    "the reply announces one": "SECRET?\nShe wrote two things.\n\n> SECRET\nThat means SECRET.",
    "a prompt in code": "SECRET?\nRun this\n\n```\n> npm run SECRET\nDone\n```\nIt is SECRET.",
    "a sentence goes on after it": "SECRET?\nLook.\n\n> SECRET words\nwhich means SECRET.",
}


@pytest.mark.parametrize("exchange", QUOTING_EXCHANGES.values(), ids=QUOTING_EXCHANGES)
def test_a_quotation_does_not_end_an_opted_out_exchange(exchange):
    long_enough = exchange.replace("SECRET", "SECRET, and enough words to be a drawer")
    text = f"> What comes first today?\n{'Plain words. ' * 9}\n\n> [no-memory]\n{long_enough}"
    found = served(text + MORE_TURNS, as_conversation=True)
    assert "SECRET" not in found and found.count("NEXT") == 2


OPENINGS = {
    "below front matter": "---\ntags: [home]\n---\n\n[no-memory]\n",
    "below long front matter": "---\n" + "a_key: and its value\n" * 90 + "---\n[no-memory]\n",
    "below TOML": "+++\ndraft = true\n+++\n[no-memory]\n",
    "before the first words": "[no-memory] ",
    "with a fixed space": "[no-memory]\xa0\n",
    "escaped": "\\[no-memory\\]\n",
    "in a comment": "<!-- [no-memory] -->\n",
}


@pytest.mark.parametrize("opening", OPENINGS.values(), ids=OPENINGS)
def test_the_marker_as_people_write_it(opening):
    text = opening + "SECRET words. " * 200
    assert served(text, as_conversation=False) == ""
    assert served(text.replace(opening, "It may open with\n[no-memory]\n"), as_conversation=False)


def test_a_turn_may_go_on_right_after_the_marker():
    text = f"> [no-memory] is my SECRET bad?\n{'SECRET words. ' * 200}".strip() + MORE_TURNS
    found = served(text, as_conversation=True)
    assert "SECRET" not in found and found.count("NEXT") == 2
