"""What every file reader needs: the file's text, messages that say where the fault is, and a limit on size."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from rnp_envs.errors import InputError
from rnp_envs.text import decode

_ZIP_START = b"PK\x03\x04"
_FAA_WHOLE_FILES = ("faacifp18", "dof.dat", "dof.csv")  # the other files of their zips are extracts and lists
_DOCUMENT = re.compile(r"read_?me|^__MACOSX/|(^|/)\.|/$|\.(pdf|docx?|xlsx?|html?|md)$", re.IGNORECASE)
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype"}
_NAMES_SHOWN = 5


@contextmanager
def blame(place: str) -> Iterator[None]:
    """Put `place` in front of the message of any input or file error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except OSError as error:
        raise InputError(f"{place}: {error.strerror}") from None


def read_text(path: Path, max_bytes: int) -> str:
    """The text of a file, or of the data file in a zip, with its line ends as they are.

    Args:
        path: The file.
        max_bytes: The limit on its size, both packed and unpacked.
    """
    check_size(path, max_bytes)
    content = path.read_bytes()
    if content.startswith(_ZIP_START):
        content = _unzip(path, max_bytes)
    return decode(content)


def check_size(path: Path, max_bytes: int) -> None:
    if path.stat().st_size > max_bytes:
        raise InputError(f"larger than the limit of {max_bytes / 1e6:g} MB")


def _unzip(path: Path, max_bytes: int) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            member = archive.getinfo(_data_file(archive.namelist()))
            if member.file_size > max_bytes:
                raise InputError(f"unpacks to more than the limit of {max_bytes / 1e6:g} MB")
            with archive.open(member) as file:
                return file.read(member.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"the zip is cut short or cannot be unpacked ({error})") from None


def _data_file(names: list[str]) -> str:
    if _WORKBOOK_MEMBERS.intersection(names):
        raise InputError("a workbook or document cannot be read; save it as CSV or plain text")
    candidates = [name for name in names if not _DOCUMENT.search(name)]
    whole = [name for name in candidates if PurePosixPath(name).name.lower() in _FAA_WHOLE_FILES]
    candidates = whole or candidates
    if not candidates:
        raise InputError("the zip holds no data file")
    if len(candidates) > 1:
        shown = ", ".join(map(repr, candidates[:_NAMES_SHOWN]))
        raise InputError(f"the zip holds {len(candidates)} data files, such as {shown}; unpack the one to use")
    return candidates[0]
