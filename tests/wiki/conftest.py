import pytest
from wiki_notes import NOTES


@pytest.fixture(autouse=True)
def no_models(user):
    user.configure('models.embedder = "none"\nwiki.timezone = "UTC"')


@pytest.fixture
def ids(no_models, memory):
    """The notes, saved and compiled. Gives each one's id by its text."""
    saved = {text: memory.remember(text).id for notes in NOTES.values() for text in notes}
    memory.compile_wiki()
    return saved
