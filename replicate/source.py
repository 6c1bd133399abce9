"""A hash of this package's source, to say which code gave a result."""

import hashlib
from pathlib import Path

_PACKAGE = Path(__file__).parent


def source_hash() -> str:
    """The SHA-256 of every module as it is on disk now, whatever its line ends."""
    digest = hashlib.sha256()
    files = {file.relative_to(_PACKAGE).as_posix(): file for file in _modules()}
    for name, file in sorted(files.items()):
        digest.update(name.encode() + b"\0" + file.read_bytes().replace(b"\r\n", b"\n") + b"\0")
    return digest.hexdigest()


def edited() -> bool:
    """Whether a module has changed since the import. The code that runs may then be either."""
    try:  # the times spare each cached fit a reading of the whole package
        touched = any(file.stat().st_mtime_ns != then for file, then in _TIMES.items())
    except FileNotFoundError:
        return True
    return touched and source_hash() != AT_IMPORT


def _modules() -> list[Path]:
    return list(_PACKAGE.rglob("[!.]*.py"))


_TIMES = {file: file.stat().st_mtime_ns for file in _modules()}
#: The hash when the package was first imported.
AT_IMPORT = source_hash()
