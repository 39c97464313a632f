"""The libraries that pyproject.toml declares, for the bundle and for Gradescope."""

from importlib.metadata import PackageNotFoundError, requires, version

from packaging.requirements import Requirement
from packaging.version import Version

# The bundle also runs on Colab. It accepts these versions, and any of the other libraries.
OLDEST = {"python": "3.13", "torch": "2.11", "torchvision": "0.26", "urllib3": "2.2"}


def libraries(extra: str = "") -> list[str]:
    """The names of those that the project needs on Linux, with this extra."""
    declared = map(Requirement, requires("convcourse") or ())
    place = {"extra": extra, "sys_platform": "linux"}
    return sorted({r.name for r in declared if not r.marker or r.marker.evaluate(place)})


def at_least_oldest(name: str) -> str:
    return f"{name}>={OLDEST[name]}" if name in OLDEST else name


def as_installed(name: str) -> str:
    """A library that is for Linux alone may not be installed here, and then any version will do."""
    try:
        return f"{name}=={Version(version(name)).public}"
    except PackageNotFoundError:
        return name
