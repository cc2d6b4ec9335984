"""What differs on Windows, for the tests that cannot be written alike for every system."""

import os

import pytest

WINDOWS = os.name == "nt"


def posix_only(need):
    """Marks a test of something that Windows does not have."""
    return pytest.mark.skipif(WINDOWS, reason=f"needs {need}, which Windows lacks")


def native(text):
    """A path, or a text in which each slash is a path's, as this system writes it."""
    return text.replace("/", os.sep)


def symlink(link, target):
    """Makes a symbolic link, or skips the test: Windows allows them only in Developer Mode."""
    try:
        link.symlink_to(target, target_is_directory=(link.parent / target).is_dir())
    except OSError:
        if not WINDOWS:
            raise
    if WINDOWS and not link.is_symlink():
        pytest.skip("needs symbolic links, which Windows allows in Developer Mode")


def move_state_folder(monkeypatch, folder):
    """Moves the place of the rater's pseudonym."""
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA" if WINDOWS else "XDG_STATE_HOME", str(folder))
