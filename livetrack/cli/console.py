"""Makes a command's arguments, text and signals behave alike on Linux, Windows and macOS."""

import glob
import io
import os
import signal
import sys


def expanded(words: list[str]) -> list[str]:
    """`~` and wildcards, which Windows's shells leave to the program.

    click's own expansion also replaces variables, which turns the password pa$$word into pa$word.
    """
    result = []
    for word in map(os.path.expanduser, words):
        # A bracket is more likely to be part of a name, as in clip[1].mp4, than a pattern.
        wild = "://" not in word and ("*" in word or "?" in word)
        matches = glob.glob(word.replace("[", "[[]"), recursive=True) if wild else []
        result += sorted(matches) or [word]
    return result


def print_any_text() -> None:
    """A pipe or a file gets UTF-8. Windows would use a code page, and raise on other letters."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # under pythonw
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def unify_signals() -> None:
    """Ctrl-Break counts as Ctrl-C, and a closed terminal as SIGTERM, so that both end tidily."""
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, lambda *_: signal.raise_signal(signal.SIGINT))
    elif signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as nohup leaves it
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
