"""A small project for the wiki's tests, which need no model."""

NOTES = {
    "billing": [
        "Stripe invoices show the billing address, the tax number and our bank details.",
        "Stripe invoices over 500 USD need a second approver in billing.",
        "Failed Stripe invoices are retried by billing for seven days.",
        "Billing keeps a copy of all Stripe invoices in Postgres.",
    ],
    "migrations": [
        "Postgres migrations run before each deploy, never during one.",
        "Never edit merged Postgres migrations, because their checksum changes.",
        "Postgres migrations that add an index must build it concurrently.",
    ],
    "browser": [
        "Playwright browser tests locate buttons by role.",
        "Playwright browser tests need their snapshots made on Linux.",
        "Flaky Playwright browser tests are quarantined for one week.",
    ],
}


REPORTS = {
    "export": "The exporter now streams spreadsheet rows, quotes commas, zips large files and uploads each archive to storage",
    "search": "Search now ranks product titles, boosts fresh stock, folds accents, suggests spellings and caches popular queries",
}


def report(subject, number):
    return [
        ("user", f"Look at the {subject}, number {number}, for users of the {subject}."),
        ("Edit", {"file_path": f"{subject}/rows.py"}, "ok", False),
        ("assistant", f"{REPORTS[subject]} ({number})."),
    ]


def files(memory):
    root = memory.wiki_path()
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def everything(memory):
    """The names and contents of all files, in lower case."""
    return "\n".join(f"{name}\n{data.decode(errors='replace')}" for name, data in files(memory).items()).lower()


def article(memory, holding):
    [page] = [page for page in memory.wiki_pages() if page.slug.startswith("concepts/") and holding in page.text]
    return memory.wiki_path() / f"{page.slug}.md"


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def append(path, text):
    path.write_text(f"{path.read_text()}\n{text}\n")


def findings(memory, check, **options):
    return [finding for finding in memory.lint_wiki(**options).findings if finding.check == check]
