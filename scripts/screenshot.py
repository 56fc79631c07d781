"""Makes docs/screenshot.png from an invented project, in a throwaway home, with the Chromium on PATH.

python scripts/screenshot.py
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from afterword import Afterword

PICTURE = Path(__file__).parent.parent / "docs" / "screenshot.png"
QUERY = "why are customers charged twice"
START = datetime(2026, 5, 4, 9, tzinfo=UTC)
TALK = [
    ("user", "Two customers were charged twice last night. Can you find out why?"),
    (
        "assistant",
        "The payment provider retries a webhook after ten seconds, and our handler took twelve because it sent the "
        "receipt inline. Both deliveries charged the card. I moved the receipt to the queue and added an idempotency key.",
    ),
]
MEMORIES = [
    (
        "Payment webhooks can arrive twice. Look up the event id in `processed_events` before charging a customer.",
        {"kind": "pitfall", "cues": ["a customer is charged twice", "add a webhook handler"]},
    ),
    (
        "Every charge carries the order id as its idempotency key, so that a retry cannot bill the customer twice.",
        {"kind": "decision", "cues": ["retry a failed payment"]},
    ),
    (
        "To refund a customer who was charged in error, run `make refund ORDER=<id>`. Never edit the ledger by hand.",
        {"kind": "procedure", "cues": ["give money back"]},
    ),
    ("Prices are stored in cents, as integers.", {"kind": "constraint"}),
    ("Staging runs PostgreSQL 15.", {"claim": ("staging database", "15")}),
    ("Staging runs PostgreSQL 16.", {"claim": ("staging database", "16")}),
]


def invent(home, project):
    project.mkdir()
    transcript, days = project / "talk.jsonl", 0
    common = {"sessionId": "double-charge", "cwd": str(project), "timestamp": START.isoformat()}
    with transcript.open("w") as file:
        for number, (role, text) in enumerate(TALK):
            message = {"role": role, "content": [{"type": "text", "text": text}]}
            file.write(json.dumps(common | {"type": role, "uuid": f"turn-{number}", "message": message}) + "\n")
    with Afterword(home, clock=lambda: START + timedelta(days=days)) as memory:
        for text, options in MEMORIES:
            days += 3
            memory.remember(text, project=project, source="user", **options)
        memory.ingest(transcript, project=project)


def photograph(address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 760}, device_scale_factor=1.5, locale="en-GB")
        page.set_default_timeout(120_000)
        page.goto(f"{address}#/search?q={QUERY}&finished=true")
        page.locator(".count", has_text="1").wait_for()
        page.screenshot(path=PICTURE)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        home, project = Path(scratch, "home"), Path(scratch, "storefront")
        invent(home, project)
        command = [sys.executable, "-m", "afterword", "ui", "--no-open", "--project", project]
        environment = os.environ | {"AFTERWORD_HOME": str(home)}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                photograph(server.stdout.readline().strip())
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
