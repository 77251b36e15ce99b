"""Compiling translations as Parley starts, so that nobody needs gettext's tools.

A language is one file, such as de.po. An entry with the comment "script" is needed by the pages' scripts too.
"""

from io import BytesIO
from pathlib import Path

from filelock import FileLock

BUNDLED = Path(__file__).parent / "locale"
FOR_SCRIPTS = "script"


def sources(data_dir: Path) -> dict[str, Path]:
    """By locale. A site's own file takes the place of a bundled one."""
    return {
        path.stem: path for folder in (BUNDLED, data_dir / "locale") for path in sorted(folder.glob("*.po"))
    }


def compiled(data_dir: Path) -> Path:
    """A folder for LOCALE_PATHS, in which any language whose file has changed is compiled again."""
    target = data_dir / "compiled-locale"
    for locale, source in sources(data_dir).items():
        folder, content = target / locale / "LC_MESSAGES", source.read_bytes()
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            if not (copy := folder / "source").exists() or copy.read_bytes() != content:
                _compile(content, folder)
                copy.write_bytes(content)
    return target


def _compile(content: bytes, folder: Path) -> None:
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    catalogue = read_po(BytesIO(content))
    with (folder / "django.mo").open("wb") as file:
        write_mo(file, catalogue)
    for message in [each for each in catalogue if each.id and FOR_SCRIPTS not in each.auto_comments]:
        catalogue.delete(message.id[0] if message.pluralizable else message.id, message.context)
    with (folder / "djangojs.mo").open("wb") as file:
        write_mo(file, catalogue)
