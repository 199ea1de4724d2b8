"""`qnnspec init`."""

import shlex
import sys
from pathlib import Path

from qnnspec.cli.arguments import WRITTEN_DIRECTORY, argument
from qnnspec.cli.common import notice, say, sdk_version
from qnnspec.model.errors import InputError
from qnnspec.model.locations import SETTINGS, stored_releases
from qnnspec.model.versions import release_number

ARGUMENTS = (
    argument("--release", "V", "Your SDK's version. Without this, a terminal asks for it."),
    WRITTEN_DIRECTORY,
)


def init(release: str | None, directory: Path) -> None:
    """Write qnnspec.toml and a weekly tracking workflow into your repository.

    A file that is there already is left as it is.

    Example:
      qnnspec init --dir third_party/qnn --release 2.36
    """
    from qnnspec.regen.starter import set_up

    settings, newest = directory / SETTINGS, stored_releases(directory)[-1]
    had_settings = settings.exists()
    if release:
        release = _checked(directory, release)
    elif not had_settings and sys.stdin.isatty():
        release = _asked(directory, newest)
    for path, new in set_up(directory, release):
        say(f"Wrote {path}" if new else f"Kept {path}, which was there already")
    command = f"qnnspec regen --dir {shlex.quote(str(directory))}"
    if release and had_settings:
        command += f" --release {release}"
    elif not release and not had_settings:
        notice(
            f"Which SDK do you have? The tree will start at {newest}, the newest. If yours is"
            f" older, set `release` in {settings} first. `init --release` does that too."
        )
    say(f"Next, run `{command}` and commit the result.")


def _checked(directory: Path, answer: str) -> str:
    """Two numbers stay two, since 2.22 stands for a stored 2.22.6."""
    sdk_version(directory, answer)
    return ".".join(release_number(answer).split(".")[: answer.count(".") + 1])


def _asked(directory: Path, newest: str) -> str:
    while True:
        try:
            answer = input(f"Which QNN SDK version do you have? [{newest}]: ")
            return _checked(directory, answer or newest)
        except EOFError:
            sys.exit("\nNothing was written.")
        except InputError as error:
            notice(str(error))
