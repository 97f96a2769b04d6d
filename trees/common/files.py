"""Writing a file so that a failure leaves the old one, or none, and never half of the new one."""

import os
import shutil
import tempfile
from pathlib import Path


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write `text` to `path` in UTF-8, its line ends untouched: all of it or nothing."""
    write_bytes(path, text.encode("utf-8"))


def write_bytes(path: str | os.PathLike[str], content: bytes) -> None:
    """Write `content` to `path`: all of it or nothing."""
    target = Path(path).expanduser()
    try:
        if target.exists() and not target.is_file():
            # A pipe or a device, such as /dev/stdout, is written to; replacing it would destroy it.
            target.write_bytes(content)
        else:
            _replace(target.resolve(), content)
    except OSError as error:
        # Name the file that was asked for rather than the draft.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def refuse_to_overwrite(output: str | os.PathLike[str] | None, *inputs: str | os.PathLike[str]) -> None:
    """Stop a slip of the hand from replacing what a command reads with what it writes."""
    target = None if output is None else Path(output).expanduser()
    for source in (Path(each).expanduser() for each in inputs):
        if target is not None and target.is_file() and source.is_file() and target.samefile(source):
            raise ValueError(
                f"{output} is the data itself, or another input. Choose another file for the output."
            )


def _replace(target: Path, content: bytes) -> None:
    # A private folder, since a temporary file would keep its owner-only permissions once renamed.
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".trees-") as folder:
        draft = Path(folder, target.name)
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)
        draft.write_bytes(content)
        draft.replace(target)
